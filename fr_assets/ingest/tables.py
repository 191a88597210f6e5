"""The table that every source writes."""

from fr_assets.ingest.source import FILENAME, LINE_NUMBER
from fr_assets.resources.table import Column, Grain, Table

REJECTED_LINES = Table(
    "rejected_lines",
    "Every invalid line of every loaded file, with the reason. Its checks tell which whole files were refused.",
    (
        FILENAME,
        LINE_NUMBER,
        Column("reason", "VARCHAR", "The first rule that the line breaks."),
        Column("line", "VARCHAR", "The line; only its first 1,000 characters if it is too long or too deep."),
    ),
    grain=Grain.WHOLE,
    private=True,
)
