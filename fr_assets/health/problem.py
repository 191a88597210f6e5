"""A way in which a number is wrong, missing or behind."""

from dataclasses import dataclass
from enum import StrEnum

from fr_assets.graph.built_in_checks import CheckKey
from fr_assets.resources.table import Days

# Kinds of problem that belong to no table, and so to none of Dagster's checks.
BROKEN_CODE = "code_loads"
UNUSABLE_HOME = "home_is_usable"
ALERTS_FAIL = "alerts_are_sent"
PRIVATE_COPY = "purging_reaches_copies"
# Starts the message of a step's failure whose cause may have gone.
AFTER_FAILURE = "The last attempt failed. "


class Severity(StrEnum):
    # A table is wrong, or cannot be kept right.
    ERROR = "error"
    # What came in is flawed, or work is waiting.
    WARNING = "warning"


@dataclass(frozen=True)
class Problem:
    severity: Severity
    # The name of the check that found it.
    check: str
    # A file, a source, a store, or a table with its partition.
    subject: str
    message: str
    shown_on: tuple[CheckKey, ...] = ()
    # Set for work that the next run does by itself, to the first item of it. It alarms nobody unless it lasts.
    waiting_for: str | None = None
    # The days that it bears on, if it can be told.
    days: Days | None = None
    # True if a table is behind what it is made from.
    is_stale: bool = False
    # True if the message may quote a private table.
    private: bool = False

    @property
    def key(self) -> str:
        """The same for as long as the problem lasts."""
        return " ".join(filter(None, [self.check, self.subject, self.waiting_for]))

    def __str__(self) -> str:
        return " ".join(f"{self.subject}: {self.message} [{self.check}]".splitlines())
