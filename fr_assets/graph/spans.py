"""Making a busy day of a derived table in spans of minutes, each with a fingerprint of its own.

A span is stale by the same rule as a partition. The stale ones are cut anew, so that each has few input rows.
"""

from collections.abc import Iterator, Sequence
from datetime import date
from itertools import accumulate, pairwise

from fr_assets.graph.staleness import Content, Input
from fr_assets.resources.ledger import Ledger
from fr_assets.resources.minutes import DIGEST_RANGE, MINUTES_IN_DAY, Span, spans_of, sums_of
from fr_assets.resources.sql import fingerprint
from fr_assets.resources.table import Days

# A day with fewer input rows is made whole. Smaller spans would make more files than they save work.
ROWS_PER_SPAN = 100_000


class DayOfInputs:
    """What a derived table's inputs hold in any span of one day."""

    def __init__(self, ledger: Ledger, inputs: Sequence[Input], day: date, rules: str, period: int) -> None:
        self._day, self._period = day, period
        days, rows = Days(day, day), [0.0] * MINUTES_IN_DAY
        # What bears on every span: whole inputs, and pieces whose minutes are not known.
        common: list[object] = [rules, period]
        self._digests = []
        for each in inputs:
            if not each.is_cut_by_time:
                common.append(Content(ledger, each.table, each.window(days)).digest(each.window(days)))
                continue
            digests, untimed_rows, untimed_digest = [0] * MINUTES_IN_DAY, 0, 0
            for piece in ledger.pieces(each.table, days):
                if (sums := sums_of(each.table, piece)) is None:
                    untimed_rows += piece.rows
                    untimed_digest += sum(piece.digests.values())
                for minute, count, digest in sums or ():
                    rows[minute] += count
                    digests[minute] += digest
            rows = [count + untimed_rows / MINUTES_IN_DAY for count in rows]
            common.append(untimed_digest % DIGEST_RANGE)
            self._digests.append([0, *accumulate(digests)])
        self._common, self._rows = fingerprint(common), [0, *accumulate(rows)]

    def rows(self, span: Span) -> int:
        return round(self._rows[span.stop] - self._rows[span.start])

    def fingerprint(self, span: Span) -> str:
        sums = [(digests[span.stop] - digests[span.start]) % DIGEST_RANGE for digests in self._digests]
        return fingerprint(self._common, span.start, span.stop, sums)

    def up_to_date(self, recorded: Sequence[tuple[int, str]]) -> list[Span]:
        """Those of the recorded spans whose inputs have not changed."""
        spans = (Span(self._day, *ends) for ends in pairwise([*(start for start, _ in recorded), MINUTES_IN_DAY]))
        return [span for span, (_, value) in zip(spans, recorded, strict=True) if value == self.fingerprint(span)]

    def gaps_between(self, spans: Sequence[Span]) -> Iterator[list[Span]]:
        """The stretches of the day that these leave out, each cut into new spans that may share a query."""
        covered = {minute for span in spans for minute in span.minutes}
        for gap in spans_of(self._day, set(range(MINUTES_IN_DAY)) - covered):
            starts = [gap.start]
            for start in range(gap.start + self._period, gap.stop, self._period):
                if self.rows(Span(self._day, starts[-1], start + self._period)) > ROWS_PER_SPAN:
                    starts.append(start)
            cut = [Span(self._day, *ends) for ends in pairwise([*starts, gap.stop])]
            # A new day takes at least two queries, which shows up SQL that puts rows outside their period.
            last = 0 if spans else max((n for n, span in enumerate(cut) if self.rows(span)), default=0)
            yield from filter(None, [cut[:last], cut[last:]])
