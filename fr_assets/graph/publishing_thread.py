"""The thread in which a run publishes.

Publishing mostly waits for a server, and no table is made from it, so it runs while the lake's steps do. In a large
load it also starts before ingest has ended, on the batches that are committed: that is publishing ahead.
"""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from typing import Self, TypeVar

from fr_assets.graph.step import Run, Step
from fr_assets.resources.errors import FrAssetsError

Outcome = TypeVar("Outcome")


class PublishingThread:
    def __init__(self, steps: Sequence[Step], run: Run) -> None:
        # Cancels the background work at its next progress report if the run has ended.
        self.stoppable_run = replace(run, progress=self._progress_until_stopped)
        # What went wrong in publishing ahead, other than a store's failure.
        self.bugs: list[Exception] = []
        self._steps, self._run = steps, run
        self._thread = ThreadPoolExecutor(1)
        self._stopping = False
        # Not in a backfill, which would publish its days again after every batch.
        self._may_publish_ahead = run.request.redo is None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping = True
        self._thread.shutdown()

    def submit(self, work: Callable[[], Outcome]) -> Future[Outcome]:
        _ = self._run.home.duckdb  # opened here, so that two threads do not both open it
        return self._thread.submit(work)

    def publish_ahead(self) -> None:
        """Starts publishing what the lake holds now. The next commit to the lake waits until that has ended."""
        started = threading.Event()
        self.submit(lambda: self._publish_ahead(started))
        started.wait()

    def _publish_ahead(self, started: threading.Event) -> None:
        with self._run.home.lake.blocking_commits():
            started.set()
            try:
                for step in self._steps:
                    if self._may_publish_ahead and step.is_due(self._run):
                        step.publish_ahead(self.stoppable_run)
            except Exception as error:
                # The step tries again when its turn comes, and reports a failure that lasts.
                self._may_publish_ahead = False
                if not isinstance(error, FrAssetsError):
                    self.bugs.append(error)

    def _progress_until_stopped(self, text: str) -> None:
        if self._stopping:
            raise KeyboardInterrupt
        self._run.progress(text)
