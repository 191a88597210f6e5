"""CSV that is safe to open in a spreadsheet."""

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
# Codes that start like a formula but can call no function: `-` and `--` (none), `-/200`, `@wp:en` (a mobile wiki).
HARMLESS_CODES = re.compile(r"--?|-/\d+|@(?:w[a-z]+|mw):[a-z0-9-]+")


def as_text(value: object) -> object:
    """A leading apostrophe keeps a spreadsheet from running text as a formula. Numbers stay as they are."""
    if isinstance(value, str) and value.lstrip(" ").startswith(FORMULA_STARTS) and not HARMLESS_CODES.fullmatch(value):
        return f"'{value}"
    return value


def csv_text(frame: "pd.DataFrame", header: bool = True) -> str:
    import pandas as pd

    # Not `DataFrame.map`, which would turn whole numbers into floats in a column with gaps.
    rows = [list(map(as_text, row)) for row in frame.itertuples(index=False)]
    safe = pd.DataFrame(rows, columns=list(map(as_text, frame.columns)), dtype=object)
    return str(safe.to_csv(index=False, header=header, lineterminator="\n"))
