"""What Dagster should show and has not been told. Finding out does not import Dagster."""

from collections import defaultdict
from collections.abc import Collection
from datetime import date

from fr_assets.catalog.catalog import Catalog
from fr_assets.graph.built_in_checks import CheckKey
from fr_assets.health.alerts import alarming
from fr_assets.health.look import Health
from fr_assets.health.problem import Problem
from fr_assets.home import Home
from fr_assets.resources.health_record import State, Topic
from fr_assets.resources.ledger_schema import states
from fr_assets.resources.sql import fingerprint
from fr_assets.resources.table import Grain, Table


def unreported_states(home: Home, catalog: Catalog, table: Table, is_behind: bool) -> list[State]:
    """What was written; and, unless the table is behind, what Dagster shows under other rules or inputs."""
    code = catalog.writers[table.key].code_version(table)
    due = states.c.unreported if is_behind else states.c.unreported | states.c.reported_code.is_distinct_from(code)
    found = home.health.states(table, due, states.c.rows.is_not(None))
    unfit = home.ledger.damaged_partitions(table) if found and table.store == "lake" else set()
    # A step may keep a fingerprint of its own under the earliest date.
    unfit |= set() if table.grain is Grain.WHOLE else {date.min}
    return [each for each in found if each.partition not in unfit]


def unreported_checks(
    home: Home, catalog: Catalog, health: Health, demanded: Collection[CheckKey] = ()
) -> dict[CheckKey, list[Problem]]:
    """The checks whose result is not the one that Dagster shows, each with its problems."""
    problems = defaultdict(list)
    for problem in alarming(home, health):
        for key in problem.shown_on:
            problems[key].append(problem)
    shown, unchecked = home.health.notes(Topic.REPORTED_CHECKS), home.health.unchecked_assets()
    # Nothing passes for a table or a source that has never had data.
    with_data = home.health.assets(states.c.reported_code.is_not(None))
    with_data |= {source.key for source in catalog.sources if next(iter(source.outputs)).key in with_data}
    with_data |= {feed.key for feed in catalog.feeds if feed.source.key in with_data}
    due = {}
    for key in catalog.described_checks:
        can_pass = key.asset not in unchecked and (key.asset in with_data or str(key) in shown)
        if key in demanded or ((problems[key] or can_pass) and shown.get(str(key)) != result_of(problems[key])):
            due[key] = problems[key]
    return due


def result_of(problems: list[Problem]) -> str:
    return fingerprint([(each.severity.value, str(each)) for each in problems])


def is_anything_unreported(home: Home, catalog: Catalog, health: Health) -> bool:
    return health.is_complete and bool(
        home.health.notes(Topic.UNREPORTED_FILES)
        or unreported_checks(home, catalog, health)
        or any(unreported_states(home, catalog, table, key in health.behind) for key, table in catalog.tables.items())
    )
