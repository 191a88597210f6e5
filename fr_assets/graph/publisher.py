"""The thread in which a run publishes.

Publishing mostly waits for a server, and nothing is made from it, so it goes on beside the lake's steps.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from typing import Self, TypeVar

from fr_assets.graph.step import Run, Step

Outcome = TypeVar("Outcome")


class Publisher:
    def __init__(self, steps: Sequence[Step], run: Run) -> None:
        # For work in the thread, which stops at its next word of progress once the caller has left.
        self.run = replace(run, progress=self._progress_until_stopped)
        self._steps, self._progress = steps, run.progress
        self._thread = ThreadPoolExecutor(1)
        self._stopping = False
        self._round: Future[None] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping = True
        self._thread.shutdown()

    def submit(self, work: Callable[[], Outcome]) -> Future[Outcome]:
        _ = self.run.home.duckdb  # opened here, so that two threads do not both open it
        return self._thread.submit(work)

    def work_ahead(self) -> None:
        """Starts a round of publishing what the lake holds now. The next commit to the lake waits for its end."""
        # A backfill would redo its days at every round.
        if self.run.request.redo:
            return
        # An error ends the rounds. The step meets it again when its turn comes, and reports it then.
        if self._round and self._round.exception():
            return
        held_still = self.run.home.lake.held_still
        held_still.acquire()
        self._round = self.submit(self._take_round)
        self._round.add_done_callback(lambda _: held_still.release())

    def _take_round(self) -> None:
        for step in self._steps:
            if step.is_due(self.run):
                step.work_ahead(self.run)

    def _progress_until_stopped(self, text: str) -> None:
        if self._stopping:
            raise KeyboardInterrupt
        self._progress(text)
