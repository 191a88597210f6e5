"""The fingerprint of the translation, so that a release which changes it redoes the scheduled tasks."""

import re
from functools import cache
from pathlib import Path

from fr_assets.resources.sql import Sql, fingerprint

COMMENT_LINE = re.compile(r"(?m)^ *#.*\n")


@cache
def translation_rules() -> str:
    folder = Path(__file__).parent
    code = [COMMENT_LINE.sub("", file.read_text(encoding="utf-8")) for file in sorted(folder.rglob("*.py"))]
    return fingerprint(code, [Sql(file).logic for file in sorted(folder.rglob("*.sql"))])
