"""Prints the CPU seconds of each sensor's tick in FR_HOME, in a process that has ticked before, as under `up`."""

import json
import time
from statistics import median

import dagster as dg

from fr_assets import build_defs
from fr_assets.home import Home
from fr_assets.orchestration.launch import open_instance


def cpu_of_tick(sensor: dg.SensorDefinition) -> float:
    started = time.process_time()
    if sensor.evaluate_tick(dg.build_sensor_context(instance, repository_def=repository)).run_requests:
        raise RuntimeError(f"{sensor.name} found work in a home that is up to date.")
    return time.process_time() - started


repository = build_defs().get_repository_def()
with Home() as home, open_instance(home) as instance:
    ticks = {sensor.name: [cpu_of_tick(sensor) for _ in range(4)] for sensor in repository.sensor_defs}
print(json.dumps({name: median(seconds[1:]) for name, seconds in ticks.items()}))
