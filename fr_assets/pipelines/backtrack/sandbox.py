"""Runs a user's SQL in a child process, which can be killed whatever the query is doing.

DuckDB's own limits are not enough: it cannot be interrupted within one function call, and does not count all memory.
"""

import atexit
import os
import re
import resource
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import duckdb
from pydantic import ByteSize, TypeAdapter

from fr_assets.pipelines.backtrack.errors import TaskError
from fr_assets.resources import duck

# A statement, or something that can be pickled and is to be called with the connection.
Command = str | Callable[[duck.Connection], object]
# Gives the statement's rows, or what the call returns.
Execute = Callable[[Command], Any]

# The child may use twice DuckDB's memory limit, plus this much for Python and its libraries.
OVERHEAD_BYTES = 256 << 20
OUT_OF_MEMORY_STATUS = 75
START = f"from {__name__} import serve_parent; serve_parent()"
# How the translated functions mark their own messages within DuckDB's errors.
OWN_MESSAGE = re.compile(r"<<(.*)>>")
OUT_OF_MEMORY = "the query ran out of memory: make it smaller, or raise memory_limit or backtrack.spill_limit"


@dataclass(frozen=True)
class Confinement:
    # Trusted statements, run before the connection is confined.
    setup: Sequence[str]
    folders: Sequence[Path]
    spill_folder: Path
    memory_limit: str
    spill_limit: str
    seconds: float


class _Child:
    def __init__(self) -> None:
        parent_end, child_end = socket.socketpair()
        with child_end:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-c", START, str(child_end.fileno()), str(os.getpid())],
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
                pass_fds=[child_end.fileno()],
                stdin=subprocess.DEVNULL,
                start_new_session=True,  # Ctrl-C is the parent's to handle
            )
        self.channel = Connection(parent_end.detach())
        atexit.register(self.end)

    def end(self) -> None:
        self.process.kill()
        self.process.wait()
        self.channel.close()
        atexit.unregister(self.end)
        _child.cache_clear()

    def ask(self, message: Confinement | Command | None, seconds: float | None = None) -> Any:
        try:
            self.channel.send(message)
            if not self.channel.poll(seconds):
                raise TimeoutError
            answer = self.channel.recv()
        except (EOFError, ConnectionError):
            status = self.process.wait()
            self.end()
            crash = f"the query's process ended unexpectedly (status {status})"
            raise TaskError(OUT_OF_MEMORY if status == OUT_OF_MEMORY_STATUS else crash) from None
        except BaseException:
            self.end()
            raise
        if isinstance(answer, TaskError):
            raise answer
        return answer


@cache
def _child() -> _Child:
    """The child is reused, since starting it takes longer than most queries."""
    return _Child()


@contextmanager
def confined(confinement: Confinement) -> Iterator[Execute]:
    """A fresh connection. Its statements share the time limit, and fail with `TaskError`."""
    if _child().process.poll() is not None:
        _child().end()
    child = _child()

    def execute(command: Command) -> Any:
        try:
            return child.ask(command, max(deadline - time.monotonic(), 0))
        except TimeoutError:
            raise TaskError(
                f"the query was stopped at its time limit of {confinement.seconds:g} s: "
                "make it smaller, or raise backtrack.timeout_seconds"
            ) from None

    try:
        child.ask(confinement)
        deadline = time.monotonic() + confinement.seconds
        yield execute
    finally:
        if not child.channel.closed:
            child.ask(None)


class _Server:
    """Runs in the child process, and answers the parent's messages."""

    def __init__(self) -> None:
        self.connection: duck.Connection | None = None
        self.most_bytes = float("inf")

    def watch(self, parent: int) -> None:
        while os.getppid() == parent and _peak_bytes() <= self.most_bytes:
            time.sleep(0.02 if self.connection else 0.2)
        os._exit(OUT_OF_MEMORY_STATUS)

    def answer(self, message: Confinement | Command | None) -> object:
        if self.connection and message and not isinstance(message, Confinement):
            return run_command(self.connection, message)
        if self.connection:
            self.connection.close()
            self.connection = None
        if isinstance(message, Confinement):
            # Peak memory may still be that of an earlier query or, on Linux, of the parent.
            allowed = 2 * TypeAdapter(ByteSize).validate_python(message.memory_limit) + OVERHEAD_BYTES
            self.most_bytes = max(_peak_bytes() + OVERHEAD_BYTES // 4, allowed)
            self.connection = duck.connect(message.memory_limit, message.spill_folder)
            self.connection.execute("SET max_temp_directory_size = ?", [message.spill_limit])
            for statement in message.setup:
                self.connection.execute(statement)
            duck.confine(self.connection, message.folders)
        return None

    def serve(self, channel: Connection) -> None:
        with suppress(EOFError, ConnectionError):
            while True:
                try:
                    channel.send(self.answer(channel.recv()))
                except TaskError as error:
                    channel.send(error)


def run_command(connection: duck.Connection, command: Command) -> Any:
    try:
        return connection.execute(command).fetchall() if isinstance(command, str) else command(connection)
    except (duckdb.OutOfMemoryException, MemoryError):
        raise TaskError(OUT_OF_MEMORY) from None
    except duckdb.Error as error:
        # Drop the text after the blank line: it quotes the translated query, which the user never wrote.
        cause = " ".join(str(error).partition("\n\n")[0].split())
        # And advice on DuckDB's settings, which a task cannot change.
        cause = re.sub(r",? or SET .*", "", cause)
        own = OWN_MESSAGE.search(cause)
        raise TaskError(f"the query failed: {(own[1] if own else cause)[:500].rstrip('.')}") from None


def _peak_bytes() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def serve_parent() -> None:
    server = _Server()
    threading.Thread(target=server.watch, args=[int(sys.argv[2])], daemon=True).start()
    server.serve(Connection(int(sys.argv[1])))
