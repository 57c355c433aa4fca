"""What any clusterer, ours or a peer, hands to the benchmark, and the clock that times it."""

import os
import time
from dataclasses import dataclass, field
from typing import NamedTuple

from casetrace_models.core.arrays import Floats, Ints


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float  # of all threads, and of child processes that have ended


class Stopwatch:
    def __init__(self) -> None:
        self._start = self._now()

    def read(self) -> Cost:
        now = self._now()
        return Cost(now.seconds - self._start.seconds, now.cpu_seconds - self._start.cpu_seconds)

    @staticmethod
    def _now() -> Cost:
        return Cost(time.perf_counter(), sum(os.times()[:4]))


@dataclass(frozen=True, kw_only=True)
class Fit:
    clusters: Ints
    cost: Cost
    stage_seconds: dict[str, float]
    confidence: Floats | None = None
    stage_clusters: dict[str, Ints] = field(default_factory=dict)
    from_cache: bool = False  # part of `cost` was spent, and stored, by an earlier process
