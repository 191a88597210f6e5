"""The state of a home, for people."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import Any

from fr_assets.cli.output import print_table, say

MOST = 50


def show_status(status: dict[str, Any]) -> None:
    for name, place in {"inbox": status["inbox"], **status["stores"]}.items():
        say(f"{name:<10} {place}")
    say()
    loaded = [file for file in status["files"] if file["state"] == "loaded"]
    if loaded:
        _show_files(loaded)
    else:
        say("No file is loaded. Put log files in the inbox and use `fr-assets run`, or try `fr-assets demo`.")
    show_list("Retracted", [file["filename"] for file in status["files"] if file["state"] == "retracted"])
    for severity, style in (("error", "red"), ("warning", "yellow")):
        problems = [each for each in status["problems"] if each["severity"] == severity]
        show_list(f"{severity.title()}s", problems, lambda each: f"{each['subject']}: {each['message']}", style)
    show_list("Ignored by the settings", status["ignored_problems"], lambda each: each["subject"])
    if loaded and not status["problems"]:
        say()
        say("Every table is up to date.", "green")


def show_list(title: str, items: Sequence[Any], line: Callable[[Any], str] = str, style: str = "bold") -> None:
    if items:
        say()
        say(f"{title} ({len(items):,}):", style)
        for item in items[:MOST]:
            say(f"  {line(item)}")
        if len(items) > MOST:
            say(f"  and {len(items) - MOST:,} more, which `fr-assets status --format json` lists")


def _show_files(files: list[dict[str, Any]]) -> None:
    by_source = defaultdict(list)
    for file in files:
        by_source[file["source"]].append(file)
    counts = ("consumed", "ignored", "invalid")
    totals = [(name, len(of), *(sum(file[each] for file in of) for each in counts)) for name, of in by_source.items()]
    print_table(["source", "files", *counts], totals)
    say()
    latest = sorted(files, key=lambda file: (file["loaded_at"], file["filename"]))[-10:]
    print_table(["latest files", *counts], [(file["filename"], *(file[each] for each in counts)) for file in latest])
    for kind in ("ignored", "invalid"):
        reasons = sum((Counter(file[f"{kind}_reasons"]) for file in files), Counter[str]())
        show_list(f"Reasons for {kind} lines", reasons.most_common(), lambda item: f"{item[1]:>10,}  {item[0]}")
