"""Problems of tables: what checks found, damage, failed steps, stores that cannot be used, and stale partitions."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date

from fr_assets.graph import built_in_checks as checks
from fr_assets.graph.built_in_checks import CheckKey
from fr_assets.graph.checking import key_of
from fr_assets.graph.graph import Graph
from fr_assets.graph.refresh import Plan
from fr_assets.graph.staleness import LOST_ROWS, label
from fr_assets.graph.step import Step
from fr_assets.health.problem import AFTER_FAILURE, PRIVATE_COPY, Problem, Severity
from fr_assets.home import Home
from fr_assets.resources.errors import FrAssetsError
from fr_assets.resources.health_record import StoredFinding, Topic
from fr_assets.resources.ledger_schema import FileState, Piece
from fr_assets.resources.table import Days, Grain, Table
from fr_assets.text.sentences import listed

STORE_NAMES = {"pgehres": "MySQL", "cassandra": "Cassandra", "druid": "Druid", "iceberg": "Iceberg"}


def table_problems(home: Home, graph: Graph, work: Plan) -> Iterator[Problem]:
    findings = [each for each in home.health.findings() if each.asset in graph.tables]
    yield from _unwritable(graph, work, findings)
    yield from _damage(home, graph)
    yield from _from_findings(home, graph, findings)
    yield from _watched(home, graph)
    # In a new home, the only work is to set up the stores.
    if home.health.assets():
        yield from _stale(home, graph, work)
    yield from _surplus(home, graph, work)
    yield from _forgotten_private_copies(home, graph)


def _subject(table: Table, partition: date) -> str:
    return table.key if table.grain is Grain.WHOLE else f"{table.key} {label(partition, table.grain)}"


def _days(table: Table, partition: date) -> Days | None:
    return None if partition == date.min else Days(partition, table.grain.last_day(partition))


def _name_of(step: Step) -> str:
    return STORE_NAMES.get(step.outputs[0].store, step.title)


def behind(graph: Graph, keys: Iterable[str]) -> tuple[CheckKey, ...]:
    """The check that fails on these tables, or on those of these sources, and on all that is made from them."""
    return tuple(CheckKey(key, checks.NOT_BEHIND) for key in sorted(graph.with_descendants(keys) & graph.tables.keys()))


def _unwritable(graph: Graph, work: Plan, findings: list[StoredFinding]) -> Iterator[Problem]:
    """One problem for each cause, since all steps of a store that is down have the same."""
    keys: dict[tuple[str, str], list[str]] = defaultdict(list)
    for step, cause in work.blocked.items():
        keys[_name_of(step), cause] += [table.key for table in step.outputs]
    for each in findings:
        if each.check_name == checks.FAILED_STEP and (step := graph.writers[each.asset]) not in work.blocked:
            keys[_name_of(step), AFTER_FAILURE + each.message].append(each.asset)
    for (subject, message), failing in keys.items():
        yield Problem(Severity.ERROR, checks.NOT_BEHIND, subject, message, behind(graph, failing))


def _damage(home: Home, graph: Graph) -> Iterator[Problem]:
    """One problem for each Parquet file. A merged one has the rows of many raw files."""
    by_path: dict[str, list[Piece]] = defaultdict(list)
    for piece in home.ledger.damaged_pieces(*graph.lake_tables):
        by_path[piece.path].append(piece)
    for pieces in by_path.values():
        piece, owners = pieces[0], sorted({each.owner for each in pieces if each.owner})
        table = graph.tables[piece.table_name]
        if len(owners) > 1:
            remedy = (
                f"A run makes it again if the raw files {listed(owners)} are at hand and were not purged. Else restore "
                "it or them from a backup, or give up the rows of those that are gone with `fr-assets retract`."
            )
        elif owners:
            remedy = (
                f"A run makes it again if the raw file {owners[0]} is at hand and was not purged. Else restore "
                f"either file from a backup, or give up its rows with `fr-assets retract {owners[0]}`."
            )
        else:
            remedy = (
                "A run makes it again. If it is frozen, restore it from a backup, or backfill it from what is left."
            )
        shown_on = (
            CheckKey(table.key, checks.FILES_MATCH_LEDGER),
            *behind(graph, (t.key for t in graph.children(table))),
        )
        message, days = f"It {piece.damage}. {remedy}", _days(table, piece.partition)
        yield Problem(Severity.ERROR, checks.FILES_MATCH_LEDGER, piece.path, message, shown_on, days=days)


def _from_findings(home: Home, graph: Graph, findings: list[StoredFinding]) -> Iterator[Problem]:
    declared = {(check.table.key, check.name): check for check in graph.checks}
    for each in findings:
        table, name = graph.tables[each.asset], each.check_name
        subject, severity, message, private = _subject(table, each.partition), Severity.ERROR, each.message, False
        if check := declared.get((each.asset, name)):
            severity = Severity.WARNING if check.warning else Severity.ERROR
            private = any(read.private for read in (table, *check.reads))
        elif name in (checks.LEFTOVER_FILE, checks.FOREIGN_FILE):
            remedy = "A run" if name == checks.LEFTOVER_FILE else "`fr-assets verify --repair`"
            message = f"The ledger does not list it, yet other programs would count its rows. {remedy} sets it aside."
            name, subject = checks.FILES_MATCH_LEDGER, each.subject
        elif name == checks.FROZEN and _is_still_frozen(home, table, each):
            name, severity = checks.NOT_BEHIND, Severity.WARNING
            subject = f"frozen {subject} {each.subject}".rstrip()
        elif name == checks.ONE_HOME_WRITES:
            severity, subject = Severity.WARNING, each.subject
        elif name == checks.MATCHES_LAKE and table.store == "lake":
            name = checks.NOT_BEHIND
        elif name != checks.MATCHES_LAKE:
            continue  # a failed step is shown above, and a check may have been removed
        yield Problem(
            severity,
            name,
            subject,
            message,
            (CheckKey(table.key, name),),
            days=_days(table, each.partition),
            private=private,
        )


def _watched(home: Home, graph: Graph) -> Iterator[Problem]:
    for check in graph.checks:
        severity, shown_on = Severity.WARNING if check.warning else Severity.ERROR, (key_of(check),)
        for subject, message in (check.watch(home) if check.watch else {}).items():
            yield Problem(severity, check.name, subject, message, shown_on, private=check.table.private)


def _is_still_frozen(home: Home, table: Table, finding: StoredFinding) -> bool:
    """A derived table's finding is removed when it is made again. That of a retracted file names the file."""
    if not finding.subject:
        return True
    is_out = home.ledger.files_named([finding.subject])[finding.subject].state != FileState.LOADED
    return is_out and finding.partition in home.ledger.purged_partitions(table)


def _stale(home: Home, graph: Graph, work: Plan) -> Iterator[Problem]:
    last_turns = home.health.notes(Topic.RESTING)
    for step, units in work.work.items():
        shown_on = behind(graph, (table.key for table in step.tables_for(units)))
        if lost := [unit for unit, value in units.items() if value == LOST_ROWS]:
            message = f"It has lost rows of {listed(lost)}. A run writes them again."
            yield Problem(Severity.ERROR, checks.NOT_BEHIND, step.title, message, shown_on)
            continue
        message = f"It is behind until a run writes {listed(list(units))}."
        # A slow store may always trail its open day. That wait starts afresh each time that it is written.
        waiting_for = f"{next(iter(units))} {last_turns.get(step.title, '')}".rstrip()
        yield Problem(Severity.WARNING, checks.NOT_BEHIND, step.title, message, shown_on, waiting_for, is_stale=True)
    if unchecked := sorted(work.unchecked - work.stale):
        message = f"A run has yet to check {listed(unchecked)}."
        shown_on = tuple(CheckKey(key, checks.NOT_BEHIND) for key in unchecked)
        yield Problem(Severity.WARNING, checks.NOT_BEHIND, "checks", message, shown_on, unchecked[0])


def _surplus(home: Home, graph: Graph, work: Plan) -> Iterator[Problem]:
    unreachable = {step.outputs[0].store for step in work.blocked}
    for step in graph.steps:
        if (store := step.outputs[0].store) == "lake" or store in unreachable:
            continue
        try:
            found = step.surplus(home)
        except FrAssetsError as error:
            # Only a warning, since this home has nothing for that store yet.
            unreachable.add(store)
            yield Problem(Severity.WARNING, checks.NOT_BEHIND, _name_of(step), str(error))
            continue
        if found:
            table, what = found
            message = (
                f"It holds {what}, which this home never loaded: another home wrote them, or this one was restored "
                "from an older backup. Load their files here, or remove them with `fr-assets verify --repair`."
            )
            shown_on = tuple(CheckKey(each.key, checks.ONE_HOME_WRITES) for each in step.outputs)
            yield Problem(Severity.WARNING, checks.ONE_HOME_WRITES, table.key, message, shown_on)


def _forgotten_private_copies(home: Home, graph: Graph) -> Iterator[Problem]:
    for destination, place in home.health.notes(Topic.PRIVATE_COPIES).items():
        key = destination.partition(" ")[0]
        if key not in graph.writers or graph.writers[key].destination(home) != destination:
            message = (
                f"{place} got personal data, and is no longer kept up, so purging does not reach it. "
                "Drop it with its files, and then add this subject to ignore_problems."
            )
            yield Problem(Severity.WARNING, PRIVATE_COPY, key, message)
