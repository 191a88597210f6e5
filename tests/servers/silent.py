"""A host that accepts connections and never answers."""

import socket
from contextlib import suppress
from typing import Self

from tests.servers.process import HOST


class SilentHost:
    def __init__(self, host: str = HOST, port: int = 0) -> None:
        self._socket = socket.create_server((host, port))
        self._socket.setblocking(False)
        self.host, self.port = self._socket.getsockname()
        self._accepted: list[socket.socket] = []

    @property
    def connections(self) -> int:
        """How many connections were made to it so far."""
        with suppress(BlockingIOError):
            while True:
                self._accepted.append(self._socket.accept()[0])
        return len(self._accepted)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for each in (*self._accepted, self._socket):
            each.close()
