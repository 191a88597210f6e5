"""Counts by 15-minute slot. Slots are numbered from 1970."""

from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.float64]
Places = NDArray[np.int64]

SLOT = timedelta(minutes=15)
SLOTS_A_DAY = timedelta(days=1) // SLOT
EPOCH = datetime(1970, 1, 1)


def slot_of(time: datetime) -> int:
    return (time - EPOCH) // SLOT


def start_of(slot: int) -> datetime:
    return EPOCH + slot * SLOT


@dataclass(frozen=True)
class Series:
    """The slots that can be judged, in order. A slot's rate is its count over its exposure.

    For impressions, the count is those that were logged, and the exposure is the share that sampling lets through.
    For an own site's beacons, it is that share of the page views. For gifts, it is the impressions.
    """

    slots: Places
    counts: Numbers
    exposure: Numbers

    def where(self, wanted: NDArray[np.bool_]) -> "Series":
        return Series(self.slots[wanted], self.counts[wanted], self.exposure[wanted])

    def since(self, slot: int) -> "Series":
        return self.where(self.slots >= slot)

    def __len__(self) -> int:
        return len(self.slots)


def sums(values: NDArray[np.generic], starts: Places, stops: Places) -> Numbers:
    """The sum of each `values[start:stop]`."""
    running = np.concatenate([[0.0], np.cumsum(values)])
    result: Numbers = running[stops] - running[np.maximum(starts, 0)]
    return result


def ratio(above: Numbers, below: Numbers) -> Numbers:
    """Zero where `below` is."""
    result: Numbers = np.divide(above, below, out=np.zeros(len(above)), where=below > 0)
    return result
