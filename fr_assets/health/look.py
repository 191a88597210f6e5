"""The one list of problems, which `status`, Data health, alerts, Dagster's checks and `/prometheus` all show."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from fnmatch import fnmatchcase

from fr_assets.catalog.catalog import Catalog
from fr_assets.graph.built_in_checks import FAILED_STEP, NOT_BEHIND, CheckKey
from fr_assets.graph.inspection import inspect_lake
from fr_assets.graph.refresh import Plan, plan
from fr_assets.graph.step import Request
from fr_assets.health.broken_defs import broken_defs
from fr_assets.health.feeds import feed_problems, fetching_problems
from fr_assets.health.files import file_problems
from fr_assets.health.forgetting import ids_still_held
from fr_assets.health.problem import ALERTS_FAIL, BROKEN_CODE, UNUSABLE_HOME, Problem, Severity
from fr_assets.health.tables import table_problems
from fr_assets.home import Home
from fr_assets.ingest.inbox import InboxScan
from fr_assets.orchestration.instance import check_storage
from fr_assets.resources.database import QUICK_SECONDS
from fr_assets.resources.errors import FrAssetsError
from fr_assets.resources.health_record import Topic


@dataclass
class Health:
    # Errors first.
    problems: list[Problem] = field(default_factory=list)
    # Those that the setting `ignore_problems` names.
    ignored: list[Problem] = field(default_factory=list)
    inbox: InboxScan = field(default_factory=InboxScan)
    # The work of all steps but ingest.
    plan: Plan = field(default_factory=Plan)
    # Keys of the tables that do not yet hold what their inputs and rules give.
    behind: set[str] = field(default_factory=set)
    # False if the lake or the ledger cannot be used, so that other problems could not be looked for.
    is_complete: bool = True


def look(home: Home, catalog: Catalog, failures: Sequence[str] = (), *, inspect: bool = True) -> Health:
    """Needs no lock, and never raises for a store that is down.

    `failures` are those of a run that has just ended, which may not have been able to store them. Such a run has
    inspected the lake's files, so it need not `inspect` them again.
    """
    health = Health()
    found = [Problem(Severity.ERROR, BROKEN_CODE, _first_words(error), error) for error in catalog.load_errors]
    try:
        if inspect:
            inspect_lake(home, catalog.lake_tables)
        found += _problems(home, catalog, health)
    except FrAssetsError as error:
        health.is_complete, health.behind = False, set(catalog.tables)
        found.append(Problem(Severity.ERROR, UNUSABLE_HOME, "the home", str(error)))
    try:
        check_storage(home)
    except FrAssetsError as error:
        found.append(Problem(Severity.ERROR, UNUSABLE_HOME, "Dagster's storage", str(error)))
    if unlisted := [each for each in failures if not any(each in problem.message for problem in found)]:
        found.append(Problem(Severity.ERROR, NOT_BEHIND, "the run", " ".join(unlisted)))
    for problem in sorted(dict.fromkeys(found), key=lambda each: (each.severity, each.waiting_for is not None)):
        (health.ignored if _is_ignored(problem, home.settings.ignore_problems) else health.problems).append(problem)
    return health


def _is_ignored(problem: Problem, patterns: Sequence[str]) -> bool:
    """A bare subject covers only warnings, so that accepting a flaw of a file does not hide its later refusal."""
    names = [f"{problem.check} {problem.subject}", *([problem.subject] if problem.severity == Severity.WARNING else [])]
    return any(name == pattern or fnmatchcase(name, pattern) for name in names for pattern in patterns)


def _problems(home: Home, catalog: Catalog, health: Health) -> Iterator[Problem]:
    _ = home.lake
    home.pgehres.set_answer_seconds(QUICK_SECONDS)
    ingest = catalog.ingest
    try:
        health.inbox = ingest.scan_inbox(home, Request())
    except FrAssetsError as error:
        shown_on = tuple(CheckKey(table.key, NOT_BEHIND) for table in ingest.outputs)
        yield Problem(Severity.ERROR, NOT_BEHIND, "the inbox", str(error), shown_on)
    work = health.plan = plan(catalog, home, Request(), [step for step in catalog.steps if step is not ingest])
    failed = {each.asset for each in home.health.findings(check_name=FAILED_STEP)} & catalog.tables.keys()
    blocked = {table.key for step in work.blocked for table in step.outputs}
    health.behind = work.stale | catalog.with_descendants(failed | blocked)
    health.behind |= {table.key for file in health.inbox.pending if file.source for table in file.source.outputs}
    yield from table_problems(home, catalog, work)
    yield from file_problems(home, catalog, health.inbox)
    yield from ids_still_held(home, catalog)
    now, fed = datetime.now(UTC).replace(tzinfo=None), [feed.source for feed in catalog.feeds]
    yield from feed_problems(home, catalog.sources, health.inbox, now, fed)
    yield from fetching_problems(home, catalog)
    yield from (Problem(Severity.WARNING, BROKEN_CODE, _first_words(error), error) for error in broken_defs(home))
    if home.settings.alert_command:
        for message in home.health.notes(Topic.ALERT_FAILURE):
            yield Problem(Severity.WARNING, ALERTS_FAIL, "alert_command", message)


def _first_words(error: str) -> str:
    """What an error of loading is about: `The pipeline x` or `defs/x.py`."""
    return error.partition(" is left out")[0].removeprefix("The ")
