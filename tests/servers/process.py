"""The life of one server process: its port, its temporary folder, starting and stopping."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

HOST = "127.0.0.1"
PATIENCE_SECONDS = 180
SHUTDOWN_SECONDS = 20
# Java without its optimising compiler: not for benchmarks.
QUICK_START = ("-XX:TieredStopAtLevel=1", "-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote")


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind((HOST, 0))
        return int(probe.getsockname()[1])


class Server(ABC):
    """Use as a context manager, or call start() and stop()."""

    host = HOST
    port = 0
    folder: Path
    ready_message: str
    _process: subprocess.Popen[bytes] | None = None

    @abstractmethod
    def fetch(self) -> None:
        """Get the program, or raise UnavailableError."""

    @abstractmethod
    def _initialise(self) -> None:
        """Fill the empty folder."""

    @abstractmethod
    def _command(self) -> list[str]: ...

    @property
    def log(self) -> str:
        """What the server has printed since it last started."""
        return (self.folder / "server.log").read_text(errors="replace")

    def start(self) -> Self:
        self.fetch()
        self.folder = Path(tempfile.mkdtemp(prefix=f"fr-{type(self).__name__.lower()}-"))
        self.port = self.port or free_port()
        try:
            self._initialise()
            self._launch()
        except BaseException:
            self.stop()
            raise
        return self

    def stop(self) -> None:
        """End the server and delete its data."""
        if self._process:
            self._process.kill()
            self._process.wait()
        shutil.rmtree(self.folder, ignore_errors=True)

    @contextmanager
    def outage(self, crash: bool = False) -> Iterator[None]:
        """Shut down for the length of the block, then come back on the same port with the same data."""
        assert self._process, "The server was not started."
        self._process.send_signal(signal.SIGKILL if crash else signal.SIGTERM)
        # Now and then Cassandra never ends its orderly shutdown. What it has acknowledged is in its commit log.
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(SHUTDOWN_SECONDS)
        self._process.kill()
        self._process.wait()
        try:
            yield
        finally:
            self._launch()

    @contextmanager
    def frozen(self) -> Iterator[None]:
        """Suspend the process for the length of the block. The system still accepts connections for it."""
        assert self._process, "The server was not started."
        self._process.send_signal(signal.SIGSTOP)
        # Its threads may answer one more request before the signal has reached them all.
        os.waitpid(self._process.pid, os.WUNTRACED)
        try:
            yield
        finally:
            self._process.send_signal(signal.SIGCONT)

    def restart(self) -> None:
        with self.outage():
            pass

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *_: object) -> None:
        self.stop()

    def _launch(self) -> None:
        with (self.folder / "server.log").open("wb") as log:
            self._process = subprocess.Popen(
                self._command(), cwd=self.folder, stdin=subprocess.DEVNULL, stdout=log, stderr=subprocess.STDOUT
            )
        self._wait_until_ready()

    def _wait_until_ready(self) -> None:
        self.wait_for(self.ready_message)

    def wait_for(self, message: str) -> None:
        """Wait until the server has logged this."""
        self.wait_until(lambda: message in self.log, f"logged {message!r}")

    def wait_until(self, condition: Callable[[], object], what: str) -> None:
        assert self._process, "The server was not started."
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            if self._process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{type(self).__name__} never {what}:\n{self.log[-4000:]}")
            time.sleep(0.05)

    def is_listening(self) -> bool:
        with socket.socket() as probe:
            return probe.connect_ex((self.host, self.port)) == 0
