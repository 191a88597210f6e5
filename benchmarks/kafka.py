"""Following a busy topic under `up`, with the broker, MariaDB and the producer on the same cores."""

import json
import random
import re
import subprocess
import threading
import time
from bisect import bisect_right
from datetime import UTC, datetime
from itertools import count, cycle
from pathlib import Path
from statistics import median

from confluent_kafka import Producer

from benchmarks.harness import FR_ASSETS, Bench, Timing, environment
from fr_assets.ingest.samples import DEMO_START
from fr_assets.pipelines.fundraising.samples.events import banner_events
from tests.servers import Kafka, free_port
from tests.servers.kafka import Topic

EVENTS_A_SECOND, SECONDS, PARTITIONS = 10_000, 600, 2
TICKS_A_SECOND = 10
TEMPLATES = 200_000
PATIENCE_SECONDS = 600


def bench_kafka(bench: Bench) -> None:
    topic = bench.resources.enter_context(Kafka(quick_start=False)).new_topic(PARTITIONS)
    home, url, seconds = bench.folder(), bench.mariadb.new_database(), bench.scaled(SECONDS)
    topics = {topic.name: "banner_event_logs"}
    settings = {"mysql_url": url, "kafka_url": topic.server.url, "kafka__topics": json.dumps(topics)}
    variables = environment(FR_HOME=str(home), **{f"FR_{name.upper()}": value for name, value in settings.items()})
    templates = _templates()

    def stored() -> int:
        lines = f"SELECT sum(consumed_events + ignored_events + invalid_events) FROM {url.rpartition('/')[2]}.files"
        return int(bench.mariadb.execute(lines)[0][0] or 0)

    bench.fr_assets("run", home=home, **settings)
    command, log = [*FR_ASSETS, "up", "--port", str(free_port())], (bench.folder() / "up.log").open("w")
    with log, subprocess.Popen(command, env=variables, stdout=log, stderr=log) as up:
        try:
            # One message first, so that Dagster's start is no part of the figures.
            topic.send([_now().join(templates[0]) % 0])
            _watch(up, stored, 1, time.monotonic())
            started = time.monotonic()
            sender = threading.Thread(target=_send, args=(topic, templates, started, seconds), daemon=True)
            sender.start()
            samples = _watch(up, stored, 1 + seconds * EVENTS_A_SECOND, started, seconds)
        finally:
            up.terminate()
    if stored() != 1 + seconds * EVENTS_A_SECOND:
        raise RuntimeError(f"MariaDB accounts for {stored():,} messages.")

    counts = [each[1] for each in samples]
    waits = [samples[bisect_right(counts, second * EVENTS_A_SECOND + 1)][0] - second for second in range(seconds)]
    work = f"A message until it is in MariaDB, at {EVENTS_A_SECOND:,} a second for {seconds} s"
    bench.report(f"{work} (median; longest {max(waits):.1f} s; target 20 s)", Timing(median(waits)))
    for number, name in enumerate(("first", "second", "last")):
        third = range(seconds * number // 3, seconds * (number + 1) // 3)
        memory = max(mib for at, _, mib in samples if int(at) in third)
        bench.report(
            f"In the {name} third, with the memory of all of `up`", Timing(median(waits[n] for n in third), memory)
        )
    raw, pieces = (len(list(home.glob(pattern))) for pattern in ("inbox/kafka/*/*", "lake/**/*.parquet"))
    print(f"| It left {raw:,} raw files and {pieces:,} Parquet files | | | | |", flush=True)


def _templates() -> list[list[bytes]]:
    """Events split at their times, with a place for a number in their ids."""
    lines = banner_events(random.Random("kafka"), DEMO_START, TEMPLATES)
    numbered = (re.sub(r'(?<="uuid": ").{8}', "%08x", line.replace("%", "%%"), count=1) for line in lines)
    return [re.split(rb"\d{4}-\d\d-\d\dT[\d:]{8}", line.encode()) for line in numbered if "%08x" in line]


def _now() -> bytes:
    return f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%S}".encode()


def _send(topic: Topic, templates: list[list[bytes]], started: float, seconds: int) -> None:
    producer = Producer(topic.server.client_config(**{"linger.ms": 50, "enable.idempotence": True}))
    events, numbers = cycle(templates), count(1)
    for tick in range(seconds * TICKS_A_SECOND):
        time.sleep(max(0, started + tick / TICKS_A_SECOND - time.monotonic()))
        now = _now()
        for _ in range(EVENTS_A_SECOND // TICKS_A_SECOND):
            producer.produce(topic.name, now.join(next(events)) % next(numbers), partition=tick % PARTITIONS)
        producer.poll(0)
    producer.flush()


def _watch(
    up: subprocess.Popen, stored, wanted: int, started: float, seconds: int = 0
) -> list[tuple[float, int, float]]:
    """Twice a second until MariaDB has so many messages: the time, their number, and the memory in use."""
    samples = []
    while not samples or samples[-1][1] < wanted:
        if up.poll() is not None or time.monotonic() - started > seconds + PATIENCE_SECONDS:
            raise RuntimeError(f"MariaDB got {stored():,} of {wanted:,} messages.")
        time.sleep(0.5)
        samples.append((time.monotonic() - started, stored(), _resident_mib(up.pid)))
    return samples


def _resident_mib(pid: int) -> float:
    """Of a process and all under it."""
    try:
        pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
        children = [
            child for file in Path(f"/proc/{pid}/task").glob("*/children") for child in file.read_text().split()
        ]
    except OSError:
        return 0
    return pages / 256 + sum(_resident_mib(int(child)) for child in children)
