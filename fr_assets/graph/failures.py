"""An exception of a step, as one sentence for the user."""

from collections.abc import Sequence
from pathlib import Path

import duckdb

from fr_assets.resources.errors import FrAssetsError
from fr_assets.text.sentences import listed


def explain_failure(error: Exception, subject: str, rule_files: Sequence[Path]) -> str:
    if isinstance(error, FrAssetsError):
        return str(error)
    cause = str(error).partition("\n")[0].rstrip(".")
    if isinstance(error, duckdb.OutOfMemoryException):
        cause += "; raise the setting memory_limit"
    elif rule_files and isinstance(error, duckdb.ProgrammingError | duckdb.DataError):
        cause += f"; see {listed(rule_files)}"
    return f"Could not write {subject}: {cause}."
