"""The files that the manual prints, so that tests run them as they stand."""

import re

from tests.site import ROOT


def write_examples(page, folder, checkout=ROOT):
    """Writes each code block whose first line is a comment with a path."""
    text = (checkout / "docs" / page).read_text(encoding="utf-8")
    for name, code in re.findall(r"```\w+\n(?:--|#) (\S+)\n(.*?)```", text, re.DOTALL):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(code)
