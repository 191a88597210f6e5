"""Getting rows to a task: inside it if they are few, else by HTTP from a server that lasts as long as the task."""

import gzip
import secrets
import shutil
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from fr_assets.resources.errors import StoreError

# A task is stored whole in Druid's database. This many rows are some megabytes.
MOST_ROWS_INLINE = 20_000
LOOPBACK = ("127.0.0.1", "localhost", "::1")


def fetch_address(configured: str | None, druid_host: str) -> tuple[str, int] | None:
    """Where Druid can reach this machine, if that is known."""
    if configured:
        host, _, port = configured.partition(":")
        return host, int(port or 0)
    return (LOOPBACK[0], 0) if druid_host in LOOPBACK else None


@contextmanager
def input_source(files: Sequence[Path], rows: int, address: tuple[str, int] | None) -> Iterator[dict[str, Any]]:
    """`files` are JSON lines, compressed with gzip."""
    if rows <= MOST_ROWS_INLINE:
        yield {"type": "inline", "data": "".join(gzip.decompress(file.read_bytes()).decode() for file in files)}
        return
    if not address:
        raise StoreError(
            f"A period of {rows:,} rows is too large to go inside a task of Druid's. "
            "Set druid.fetch_address to an address of this machine that Druid can reach."
        )
    # Nobody can guess these paths, and nothing else is served.
    by_path = {f"/{secrets.token_urlsafe()}.json.gz": file for file in files}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            if not (file := by_path.get(self.path)):
                self.send_error(404)
                return
            self.send_response(200)
            self.send_header("Content-Length", str(file.stat().st_size))
            self.end_headers()
            with suppress(OSError), file.open("rb") as content:
                shutil.copyfileobj(content, self.wfile)

        def log_message(self, *_: object) -> None:
            pass

    try:
        server = ThreadingHTTPServer(address, Handler)
    except (OSError, OverflowError) as error:
        raise StoreError(f"Cannot listen on druid.fetch_address: {error}.") from None
    with server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield {"type": "http", "uris": [f"http://{address[0]}:{server.server_port}{path}" for path in by_path]}
        finally:
            server.shutdown()
