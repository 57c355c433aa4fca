"""Results arranged for showing: rows of variants, columns of sets, a record per seed in each."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Self

from benchmarks.store import Record, read_records
from benchmarks.suites import Cell, Suite

Reading = str | Callable[[Record], float | None]
"""The name of a figure, or a function that works one out from a record."""


@dataclass(frozen=True)
class Grid:
    rows: list[str]
    sets: list[str]
    records: dict[tuple[str, str], list[Record]]

    @classmethod
    def read(cls, folder: Path, suites: Iterable[Suite]) -> Self:
        """Results of a variant that its suite no longer lists are left out."""
        records: dict[tuple[str, str], list[Record]] = {}
        sets: list[str] = []
        for suite in suites:
            sets += suite.sets
            stored = read_records(folder, suite.name)
            for row, variant in suite.variants.items():
                for record in stored:
                    if record["set"] in suite.sets and Cell.from_record(record).variant == variant:
                        records.setdefault((row, record["set"]), []).append(record)
        return cls(
            rows=list(dict.fromkeys(row for row, _ in records)),
            sets=list(dict.fromkeys(sets)) if records else [],
            records=records,
        )

    def values(self, row: str, name: str, reading: Reading) -> list[float]:
        records = self.records.get((row, name), [])
        found = [
            each.get(reading) if isinstance(reading, str) else reading(each) for each in records
        ]
        return [value for value in found if value is not None]

    def mean(self, row: str, name: str, reading: Reading) -> float | None:
        values = self.values(row, name, reading)
        return fmean(values) if values else None

    def mean_over_sets(self, row: str, names: list[str], reading: Reading) -> float | None:
        """None unless every set is measured, as a mean of fewer compares with nothing."""
        means = [mean for name in names if (mean := self.mean(row, name, reading)) is not None]
        return fmean(means) if means and len(means) == len(names) else None
