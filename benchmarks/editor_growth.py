"""How the editors' daily work grows with the history. Needs Linux."""

from datetime import date, timedelta

import pandas  # noqa: F401  # Every run imports it, so it belongs to start-up.

from benchmarks import editor_workloads as workloads
from benchmarks.apart import Measured, apart
from benchmarks.editors import PAIRS, step_of, update
from benchmarks.harness import Bench
from fr_assets.graph.step import Request
from fr_assets.home import Home
from fr_assets.pipelines.editors.tables import EDITS_PER_PAGE, USER_EDITED_PAGES, VIEWS_PER_PAGE
from fr_assets.resources.change import Change

ALL_MONTHS = 24 * 12
EDITS_A_DAY = 1_200_000


def _views(bench: Bench, pairs: int) -> tuple[str, Measured]:
    folder = bench.folder()
    apart(workloads.fill_pairs_and_views, folder, pairs, ALL_MONTHS)
    ours = apart(update, folder, VIEWS_PER_PAGE.key, 1)
    each = f"{ours.cpu_seconds / pairs * 1e9:.0f} ns of CPU and {ours.timing.seconds / pairs * 1e9:.0f} ns of time"
    return f"A day's views for {pairs:,} pairs: {each} a pair", ours


def _ratios(large: Measured, small: Measured, times_the_work: int = 1) -> str:
    cpu, time = large.cpu_seconds / small.cpu_seconds, large.timing.seconds / small.timing.seconds
    return f"{cpu / times_the_work:.2f} and {time / times_the_work:.2f} times the above"


def bench_editor_views_growth(bench: Bench) -> None:
    work, small = _views(bench, bench.scaled(PAIRS))
    bench.report(work, small.timing)
    work, large = _views(bench, 10 * bench.scaled(PAIRS))
    bench.report(f"{work}, {_ratios(large, small, 10)}", large.timing)


def bench_editor_views_of_a_billion(bench: Bench) -> None:
    work, ours = _views(bench, bench.scaled(1_000_000_000))
    bench.report(work, ours.timing)


def _mark_pairs_as_made(home: Home) -> None:
    """Making the earlier months would take minutes, and a new day does not read them."""
    stale = step_of(home, USER_EDITED_PAGES.key).stale(home, Request())
    made = {(USER_EDITED_PAGES, date.fromisoformat(f"{month}-01")): value for month, value in stale.items()}
    with home.lake.writing():
        home.lake.commit(Change(partitions=made))


def _update_pairs(home: Home) -> None:
    """Defined here, so that its process has this module's imports before the clock starts."""
    update(home, USER_EDITED_PAGES.key, 1)


def _first_and_next_day(bench: Bench, pairs: int, months: int) -> list[Measured]:
    folder, days = bench.folder(), []
    apart(workloads.fill_months, folder, EDITS_PER_PAGE, pairs, months)
    apart(_mark_pairs_as_made, folder)
    for day in (workloads.DAY, workloads.DAY + timedelta(1)):
        apart(workloads.fill_day_of_edits, folder, pairs, bench.scaled(EDITS_A_DAY), day)
        days.append(apart(_update_pairs, folder))
    return days


def bench_editor_new_day(bench: Bench) -> None:
    def work(pairs: int, ours: Measured) -> str:
        edits = bench.scaled(EDITS_A_DAY)
        return f"A day of {edits:,} edits into `user_edited_pages`, after {pairs:,}: {ours.cpu_seconds:.1f} s of CPU"

    few, many = bench.scaled(PAIRS // 3), bench.scaled(10 * PAIRS)
    _, short = _first_and_next_day(bench, few, 10)
    bench.report(work(few, short), short.timing)
    first, long = _first_and_next_day(bench, many, ALL_MONTHS)
    bench.report(f"{work(many, long)}; CPU and time are {_ratios(long, short)}", long.timing)
    bench.report(f"The same when the whole index must be made: {first.cpu_seconds:.1f} s of CPU", first.timing)
