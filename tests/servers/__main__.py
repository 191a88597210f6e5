"""Start throwaway servers on loopback, until Ctrl-C."""

import argparse
import json
import shlex
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

from tests.servers import Cassandra, Druid, Kafka, MariaDB, MySQL, Nginx, UnavailableError, chromium, goaccess
from tests.servers.availability import in_ci


def say(message: str) -> None:
    print(message, file=sys.stderr)


def fetch() -> int:
    programs = {kind.__name__: kind().fetch for kind in (MariaDB, MySQL, Cassandra, Kafka, Druid, Nginx)}
    with ThreadPoolExecutor() as pool:
        downloads = {
            name: pool.submit(get) for name, get in {**programs, "Chromium": chromium, "GoAccess": goaccess}.items()
        }
    missing = False
    for name, download in downloads.items():
        try:
            download.result()
            say(f"{name} is ready.")
        except UnavailableError as error:
            missing = True
            say(f"{name} cannot be had, so its tests will not run. {error}")
    return int(missing and in_ci())


def start_mysql(servers: ExitStack) -> dict[str, str]:
    try:
        database = servers.enter_context(MySQL())
    except UnavailableError as error:
        say(f"{error} Using MariaDB instead.")
        database = servers.enter_context(MariaDB())
    return {"FR_MYSQL_URL": database.new_database()}


def start_cassandra(servers: ExitStack) -> dict[str, str]:
    return {"FR_CASSANDRA_URL": servers.enter_context(Cassandra()).new_keyspace()}


def start_kafka(servers: ExitStack) -> dict[str, str]:
    kafka = servers.enter_context(Kafka())
    topic = kafka.new_topic(name="eventlogging_CentralNoticeImpression")
    return {"FR_KAFKA_URL": kafka.url, "FR_KAFKA__TOPICS": json.dumps({topic.name: "banner_event_logs"})}


def start_druid(servers: ExitStack) -> dict[str, str]:
    return {"FR_DRUID_URL": servers.enter_context(Druid(indexer_heap="1g")).url}


STARTERS = {"mysql": start_mysql, "cassandra": start_cassandra, "kafka": start_kafka, "druid": start_druid}


def serve(names: list[str]) -> int:
    for stop_signal in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop_signal, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as servers:
        say(f"Starting {', '.join(names)}; the first start downloads them. SERVERS= chooses from: {' '.join(STARTERS)}")
        variables = [item for name in names for item in STARTERS[name](servers).items()]
        print("\n".join(f"export {name}={shlex.quote(value)}" for name, value in variables), flush=True)
        say("Paste these lines into another terminal. Ctrl-C stops the servers and deletes their data.")
        signal.pause()
    return 0


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m tests.servers", description=__doc__)
    parser.add_argument("names", nargs="*", default=["mysql", "cassandra"], help=f"of {', '.join(STARTERS)}")
    parser.add_argument("--fetch", action="store_true", help="only get the servers and the browser that tests use")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.names if name not in STARTERS]:
        parser.error(f"{unknown[0]} is none of {', '.join(STARTERS)}")
    try:
        sys.exit(fetch() if arguments.fetch else serve(arguments.names))
    except UnavailableError as error:
        sys.exit(str(error))
