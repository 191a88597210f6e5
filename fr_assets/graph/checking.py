"""Running the checks that are owed, and keeping each failure with its partition."""

import inspect
from collections.abc import Collection, Iterable
from datetime import date
from functools import partial
from pathlib import Path

import sqlalchemy as sa

from fr_assets.graph.built_in_checks import MATCHES_LAKE, CheckKey
from fr_assets.graph.graph import Graph
from fr_assets.graph.step import Check, Step
from fr_assets.home import Home
from fr_assets.resources import duck
from fr_assets.resources.errors import DamageError, StoreError
from fr_assets.resources.health_record import State, StoredFinding, Topic
from fr_assets.resources.ledger_schema import states
from fr_assets.resources.minutes import MINUTES_IN_DAY, spans_of
from fr_assets.resources.sql import fingerprint
from fr_assets.resources.table import Days


def key_of(check: Check) -> CheckKey:
    return CheckKey(check.table.key, check.name)


def tables_to_check(graph: Graph, home: Home) -> set[str]:
    changed = {check.table.key for check in _with_new_rules(home, graph.checks)}
    return home.health.unchecked_assets() | (changed and changed & home.health.assets())


def run_owed_checks(graph: Graph, home: Home, step: Step) -> None:
    """Checks the partitions of a step's tables that were written since their last check, by this run or another."""
    owed = {table: home.health.states(table, states.c.unchecked == sa.true()) for table in step.outputs}
    unchecked = {table: [each.partition for each in found] for table, found in owed.items()}
    new_rules = _with_new_rules(home, [check for table in unchecked for check in graph.checks_of(table)])
    for table, partitions in unchecked.items():
        for check in graph.checks_of(table):
            failing = {each.partition for each in home.health.findings(table, check.name)}
            everywhere = checkable(home, check, Days()) if check in new_rules else set()
            changed = {
                each.partition
                for each in owed[table]
                if each.partition in failing | everywhere or not _changes_pass(home, check, each)
            }
            run_check(home, check, changed | everywhere | (set() if check.warning else failing))
        for check in graph.checks if partitions else ():
            # A table that is made from this one is written, and so checked, after it.
            if table in check.reads and check.table.key not in graph.with_descendants([table.key]):
                run_check(
                    home, check, checkable(home, check, Days(partitions[0], table.grain.last_day(partitions[-1])))
                )
    differing = [
        day
        for table, partitions in unchecked.items()
        for each in (home.health.findings(table, MATCHES_LAKE) if partitions else ())
        if (day := each.partition) in partitions
    ]
    if differing:
        # A table without days is compared with any range, and must not widen it.
        dated = [day for day in differing if day != date.min] or differing
        compare_store(home, step, Days(min(dated), max(dated)))
    home.health.note(Topic.CHECK_RULES, {str(key_of(check)): _rules_of(check) for check in new_rules})
    checked = ((table.key, day, False, None) for table, days in unchecked.items() for day in days)
    home.health.update(["unchecked", "unchecked_minutes"], checked)


def _changes_pass(home: Home, check: Check, state: State) -> bool:
    """True if a day has changed in only a few minutes, and those pass."""
    minutes = state.unchecked_minutes
    if not check.passes_in or not minutes or len(minutes) > MINUTES_IN_DAY / 2:
        return False
    try:
        return check.passes_in(home, spans_of(state.partition, minutes))
    except Exception as error:  # checking the whole day reports it
        duck.raise_if_interrupted(error)
        return False


def checkable(home: Home, check: Check, days: Days) -> set[date]:
    """The partitions among these days that have rows, or a failure that may be mended."""
    filled = home.health.states(check.table, states.c.rows > 0, days=days)
    failing = {each.partition for each in home.health.findings(check.table, check.name)}
    return {each.partition for each in filled} | {day for day in failing if day in days.widened_to(check.table.grain)}


def run_check(home: Home, check: Check, partitions: Collection[date]) -> None:
    """All partitions are tried at once, and one by one only if that fails."""
    if not partitions:
        return
    problems: dict[date, str | None] = {}
    try:
        together, can_be_read = _problem_of(home, check, sorted(partitions)), True
    except DamageError:
        together, can_be_read = None, False
    if len(partitions) > 1 and (together or not can_be_read):
        for partition in partitions:
            try:
                problems[partition] = _problem_of(home, check, [partition])
            except DamageError:
                continue  # the damage is on record, and the earlier result stands
    if can_be_read and not any(problems.values()):
        # Also where only the partitions together show the problem.
        problems = dict.fromkeys(partitions, together)
    home.health.replace_findings(
        [each for each in home.health.findings(check.table, check.name) if each.partition in problems],
        [StoredFinding(check.table.key, check.name, day, problem) for day, problem in problems.items() if problem],
    )


def compare_store(home: Home, step: Step, days: Days) -> None:
    results = list(step.differences(home, days))
    found = [
        StoredFinding(each.table.key, MATCHES_LAKE, each.partition, each.message) for each in results if each.message
    ]
    uncompared = {(each.table, each.partition) for each in results if not each.message}
    old = [
        each
        for table in step.outputs
        for each in home.health.findings(table, MATCHES_LAKE)
        if each.partition in days.widened_to(table.grain) and (table, each.partition) not in uncompared
    ]
    home.health.replace_findings(old, found)


def _problem_of(home: Home, check: Check, partitions: list[date]) -> str | None:
    try:
        problem = check.find_problem(home, partitions)
    except StoreError:
        raise  # the check stays owed
    except Exception as error:  # it may be a user's code
        duck.raise_if_interrupted(error)
        return f"The check could not run: {error}"
    return str(problem) if problem else None


def _with_new_rules(home: Home, checks: Iterable[Check]) -> list[Check]:
    if not (listed := list(checks)):
        return []
    known = home.health.notes(Topic.CHECK_RULES)
    return [check for check in listed if known.get(str(key_of(check))) != _rules_of(check)]


def _rules_of(check: Check) -> str:
    if check.rules:
        return check.rules
    function = check.find_problem.func if isinstance(check.find_problem, partial) else check.find_problem
    file = Path(getattr(inspect.getmodule(function), "__file__", None) or "")
    return fingerprint(file.read_bytes() if file.is_file() else None)
