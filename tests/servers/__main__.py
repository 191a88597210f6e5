"""Start a throwaway MySQL and Cassandra on loopback, until Ctrl-C."""

import argparse
import shlex
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

from tests.servers import Cassandra, MariaDB, MySQL, UnavailableError, chromium
from tests.servers.availability import in_ci


def say(message: str) -> None:
    print(message, file=sys.stderr)


def fetch() -> int:
    programs = {"MariaDB": MariaDB().fetch, "MySQL": MySQL().fetch, "Cassandra": Cassandra().fetch}
    with ThreadPoolExecutor() as pool:
        downloads = {name: pool.submit(get) for name, get in {**programs, "Chromium": chromium}.items()}
    missing = False
    for name, download in downloads.items():
        try:
            download.result()
            say(f"{name} is ready.")
        except UnavailableError as error:
            missing = True
            say(f"{name} cannot be had, so its tests will not run. {error}")
    return int(missing and in_ci())


def serve() -> int:
    for stop_signal in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop_signal, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as servers:
        say("Starting MySQL and Cassandra; the first start downloads them.")
        database: MySQL | MariaDB
        try:
            database = servers.enter_context(MySQL())
        except UnavailableError as error:
            say(f"{error} Using MariaDB instead.")
            database = servers.enter_context(MariaDB())
        cassandra = servers.enter_context(Cassandra())
        print(f"export FR_MYSQL_URL={shlex.quote(database.new_database())}")
        print(f"export FR_CASSANDRA_URL={shlex.quote(cassandra.new_keyspace())}", flush=True)
        say("Paste these lines into another terminal. Ctrl-C stops the servers and deletes their data.")
        signal.pause()
    return 0


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m tests.servers", description=__doc__)
    parser.add_argument("--fetch", action="store_true", help="only get the servers and the browser that tests use")
    try:
        sys.exit(fetch() if parser.parse_args().fetch else serve())
    except UnavailableError as error:
        sys.exit(str(error))
