"""Lines of the analysts' sources, and their documentation."""

import re

from tests.site import ROOT

PAGE = (ROOT / "docs" / "analysts.md").read_text(encoding="utf-8")
EXPORT_PAGE = (ROOT / "docs" / "donations.md").read_text(encoding="utf-8")
HEADER = "ts,utm_source,utm_campaign,utm_medium,country,contribution_id,total_amount"
LINKED_HEADER = f"{HEADER},banner_history_log_id"
SECONDS = 1764633600  # 2025-12-02 00:00:00


def log(log_id, *entries, campaign="C1", **fields):
    """A bare blob. An entry is `banner:status`, or `banner:status:campaign`."""
    parts = [[*entry.split(":"), campaign] for entry in entries]
    return {"i": log_id, "l": [f"{b}|{c}|{SECONDS + n}|{s}" for n, (b, s, c, *_) in enumerate(parts)], **fields}


def documented_queries():
    return re.findall(r"```sql\n(.*?)```", PAGE, re.DOTALL)


def outcome(report, filename):
    record = next(each for each in report.loaded if each.filename == filename)
    return record.consumed, record.ignored, record.invalid
