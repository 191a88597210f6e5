"""The queries of a question. Only names from `vocabulary` go into their text; what visitors give is bound."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from fr_assets.pipelines.fundraising.activity.tables import BANNER_ACTIVITY
from fr_assets.pipelines.fundraising.explore.question import Question
from fr_assets.pipelines.fundraising.explore.rollups import stretches
from fr_assets.pipelines.fundraising.explore.vocabulary import MEASURES, NONE, STEPS, Dimension
from fr_assets.resources.sql import sql_beside
from fr_assets.text.moments import DAY
from fr_assets.web.reader import Reader, Row, Span

sql = sql_beside(__file__)
TOTALS, OVER_TIME, VALUES = sql("totals"), sql("over_time"), sql("values")
TYPES = dict(BANNER_ACTIVITY.layout)


def totals(reader: Reader, question: Question, most: int) -> list[Row]:
    query = _Query(reader, question)
    text = TOTALS.text.format(rows=query.rows(), base=query.base, text_1=query.text(0), text_2=query.text(1))
    return reader.rows(text, query.parameters | {"most": most, "lines": question.lines})


def over_time(reader: Reader, question: Question, step: str, lines: Sequence[Row]) -> list[Row]:
    """`lines` are rows of `totals`, and are numbered from 0."""
    query, shift = _Query(reader, question), question.shift or timedelta()
    spellings = [(number, *pair) for number, line in enumerate(lines) for pair in line["spellings"]]
    text = OVER_TIME.text.format(
        rows=query.rows(divides=[min(STEPS[step], DAY), shift]),
        base=query.base,
        spellings_1=query.list_of(query.columns[0], [each[1] for each in spellings]),
        spellings_2=query.list_of(query.columns[1], [each[2] for each in spellings]),
    )
    numbers = [each[0] for each in spellings]
    return reader.rows(text, query.parameters | {"step": step, "shift": shift, "line_numbers": numbers})


def values(reader: Reader, question: Question, dimension: Dimension) -> list[Row]:
    """All that occur on the days of the question's periods, whatever its filters. Whole days are quicker to read."""
    start = question.start.replace(hour=0, minute=0)
    unfiltered = replace(
        question,
        measure=MEASURES["logged_requests"],
        start=start,
        stop=question.stop + (start - question.stop) % DAY,
        shift=question.shift and max(question.shift, DAY),
        splits=(dimension,),
        filters=(),
    )
    query = _Query(reader, unfiltered)
    return reader.rows(VALUES.text.format(rows=query.rows(), text_1=query.text(0)), query.parameters)


class _Query:
    """Writes the parts of one query, and collects their parameters."""

    def __init__(self, reader: Reader, question: Question) -> None:
        self._reader, self._question = reader, question
        self.parameters: dict[str, object] = {}
        self.columns = [*(each.column for each in question.splits), "NULL", "NULL"]
        self.base = "sum(base)" if question.measure.base else "sum(amount)"

    def rows(self, divides: Sequence[timedelta] = ()) -> str:
        """The rows of both periods that pass the filters. Parquet is read by column, so others cost nothing."""
        question, measure = self._question, self._question.measure
        selected = (
            f"{self.columns[0]} AS raw_1, {self.columns[1]} AS raw_2, "
            f"CAST({measure.amount} AS DOUBLE) AS amount, CAST({measure.base or 0} AS DOUBLE) AS base"
        )
        conditions = [measure.condition] + [
            # Unlike IN, this finds NULL too.
            f"list_position({self.list_of(each.column, each.spellings)}, {each.column}) "
            f"IS {'NULL' if each.excluded else 'NOT NULL'}"
            for each in question.filters
        ]
        needed = [each.column for each in question.splits] + [each.column for each in question.filters]
        return "\nUNION ALL\n".join(
            f"SELECT {bool(shift)} AS is_earlier, {rollup.time} AS time, {selected} "
            f"FROM ({self._reader.scan(rollup.table, Span(start, stop - timedelta.resolution))}) "
            f"WHERE {' AND '.join(conditions)}"
            for shift in [timedelta(), *filter(None, [question.shift])]
            for rollup, start, stop in stretches(question.start - shift, question.stop - shift, needed, divides)
        )

    def text(self, position: int) -> str:
        """The value of a split as text, from its column in `rows`."""
        if position >= len(self._question.splits):
            return "''"
        dimension, raw = self._question.splits[position], f"raw_{position + 1}"
        if dimension.attribute:
            attribute = self._bind(dimension.attribute)
            value = f"(SELECT value FROM banner_attributes WHERE attribute = {attribute} AND banner_key = lower({raw}))"
        elif TYPES[dimension.column] == "BOOLEAN":
            value = f"CASE {raw} WHEN true THEN 'yes' WHEN false THEN 'no' END"
        else:
            value = f"nullif(CAST({raw} AS VARCHAR), '')"
        return f"coalesce({value}, '{NONE}')"

    def list_of(self, column: str, items: Sequence[object]) -> str:
        return f"{self._bind(list(items))}::{TYPES.get(column, 'INTEGER')}[]"

    def _bind(self, value: object) -> str:
        name = f"given_{len(self.parameters)}"
        self.parameters[name] = value
        return f"${name}"
