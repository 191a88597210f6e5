"""The fingerprint of the translation, so that a release which changes it redoes the scheduled tasks."""

from functools import cache
from pathlib import Path

from fr_assets.resources.sql import Sql, fingerprint


@cache
def translation_rules() -> str:
    folder = Path(__file__).parent
    code = [file.read_text(encoding="utf-8") for file in sorted(folder.rglob("*.py"))]
    return fingerprint(code, [Sql(file).logic for file in sorted(folder.rglob("*.sql"))])
