"""Starting a server so that every process under it ends with it, and the signals that ask for that."""

import os
import signal
import subprocess
import time
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

Process = subprocess.Popen[bytes]

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
STOP_SECONDS = 8
# Inherited by all of a server's descendants, so it also finds those that have left its process group.
MARK_VARIABLE = "_FR_ASSETS_SERVER"
# Kills its own process group when its input closes, which also happens if this process is killed.
GUARD = ["/bin/sh", "-c", "trap '' INT TERM HUP; read -r _; kill -s KILL 0"]


@contextmanager
def until_stop_signal() -> Iterator[None]:
    """The first signal leaves the block. Later ones are ignored, so that they cannot cut its clean-up short."""

    def stop(*_: object) -> None:
        for each in STOP_SIGNALS:
            signal.signal(each, lambda *_: None)
        raise KeyboardInterrupt

    # SIGINT too: a shell ignores it in a background job, and the servers would inherit that.
    for each in STOP_SIGNALS:
        signal.signal(each, stop)
    with suppress(KeyboardInterrupt):
        yield


@contextmanager
def process_tree(
    command: Sequence[str], variables: Mapping[str, str], folder: Path, stdout: int, stop: signal.Signals
) -> Iterator[Process]:
    """Runs the command in a new process group. On exit the group is sent `stop`, and what outlasts that is killed."""
    mark = uuid.uuid4().hex
    environment = {**os.environ, **variables, MARK_VARIABLE: mark}
    with subprocess.Popen(GUARD, stdin=subprocess.PIPE, process_group=0) as guard:
        server = subprocess.Popen(
            command, env=environment, cwd=folder, stdin=subprocess.DEVNULL, stdout=stdout, process_group=guard.pid
        )
        try:
            yield server
        finally:
            try:
                os.killpg(guard.pid, stop)
                deadline = time.monotonic() + STOP_SECONDS
                while (server.poll() is None or _marked(mark)) and time.monotonic() < deadline:
                    time.sleep(0.1)
            finally:
                os.killpg(guard.pid, signal.SIGKILL)
                _kill_marked(mark)
                server.wait()


def _kill_marked(mark: str) -> None:
    """Repeats, since a process may start another between the search and the signal."""
    deadline = time.monotonic() + STOP_SECONDS
    while (left := _marked(mark)) and time.monotonic() < deadline:
        for pid in left:
            with suppress(OSError):
                os.kill(pid, signal.SIGKILL)
        time.sleep(0.05)


def _marked(mark: str) -> list[int]:
    """The live processes that have the mark in their environment. Finds none on a system without /proc."""
    found = []
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if f"{MARK_VARIABLE}={mark}".encode() in (folder / "environ").read_bytes():
                found.append(int(folder.name))
    return found
