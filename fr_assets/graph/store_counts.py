"""Keeping the ledger's count of what each partition of a store holds, from which Dagster's events are made."""

from collections.abc import Collection, Iterable, Mapping
from datetime import date

from fr_assets.graph.graph import Graph
from fr_assets.graph.step import Step, Written
from fr_assets.home import Home
from fr_assets.resources.health_record import Topic
from fr_assets.resources.ledger_schema import states
from fr_assets.resources.table import Days, Table


def count_published(graph: Graph, home: Home, step: Step, written: Collection[Written]) -> None:
    """Counts what a store's step wrote, now or in a run that was cut short."""
    home.health.end_writing((each.table.key, each.partition, each.rows) for each in written)
    facts = home.health.notes(Topic.LEDGER)
    for table in step.outputs:
        if partitions := home.health.uncounted(table):
            home.health.end_writing((table.key, *each) for each in step.count_rows(home, table, partitions).items())
        if was_never_counted(table, facts):
            new = {day for parent in _parents(graph, table) for day in home.ledger.partitions(parent)}
        else:
            # A store that is ahead of a restored home may need no write for a new input, and yet hold other rows.
            new = {
                s.partition
                for parent in _parents(graph, table)
                for s in home.health.states(parent, states.c.unreported)
            }
        done = {each.partition for each in written if each.table == table}
        correct_counts(step, home, table, set(map(table.grain.partition_of, new)) - done)
        if was_never_counted(table, facts):
            home.health.note(Topic.LEDGER, {f"counted {table.key}": ""})


def was_never_counted(table: Table, facts: Mapping[str, str]) -> bool:
    """A ledger of format 1 knew nothing of what the stores hold."""
    return table.store != "lake" and "upgraded" in facts and f"counted {table.key}" not in facts


def _parents(graph: Graph, table: Table) -> Iterable[Table]:
    return (graph.tables[key] for key in graph.parents[table.key])


def correct_counts(step: Step, home: Home, table: Table, partitions: Collection[date]) -> None:
    if partitions:
        known = {
            each.partition: each.rows for each in home.health.states(table, days=Days(min(partitions), max(partitions)))
        }
        counts = step.count_rows(home, table, partitions).items()
        home.health.owe((table.key, day, rows, None) for day, rows in counts if rows != known.get(day, 0))
