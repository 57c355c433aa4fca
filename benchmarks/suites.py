"""What to measure: variants of methods, the cells of a grid, and the suites of suites.toml."""

import dataclasses
import json
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any, Self

from benchmarks.folders import BenchmarkError

SUITES_FILE = Path(__file__).with_name("suites.toml")


@dataclass(frozen=True, kw_only=True)
class Variant:
    """A method and its settings. `given_k` hands it the set's true number of cases."""

    method: str
    preset: str = "default"
    params: Mapping[str, Any] = field(default_factory=dict)
    granularity: float = 0.5
    given_k: bool = False
    device: str = "cpu"

    def describe(self) -> str:
        """The method, and each setting that is not the default."""
        changes = {
            name: value
            for name in ("preset", "granularity", "device")
            if (value := getattr(self, name)) != getattr(Variant, name)
        }
        settings = [f"{name}={value}" for name, value in {**changes, **self.params}.items()]
        return ", ".join([self.method, *settings, *(["K given"] if self.given_k else [])])


@dataclass(frozen=True)
class Cell:
    """One fit. A result replaces the earlier result of an equal cell."""

    variant: Variant
    set: str
    seed: int

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> Self:
        settings = {field.name: record[field.name] for field in dataclasses.fields(Variant)}
        return cls(Variant(**settings), record["set"], record["seed"])

    def to_record(self) -> dict[str, Any]:
        return {"set": self.set, **dataclasses.asdict(self.variant), "seed": self.seed}

    def __str__(self) -> str:
        return f"{self.set}, {self.variant.describe()}, seed {self.seed}"

    def to_json(self) -> str:
        return json.dumps(self.to_record(), sort_keys=True)


@dataclass(frozen=True, kw_only=True)
class Suite:
    name: str
    variants: Mapping[str, Variant]  # by the name of their row in a table
    sets: list[str]
    seeds: list[int] = field(default_factory=lambda: [0])
    row_seeds: Mapping[str, list[int]] = field(default_factory=dict)  # in place of `seeds`
    cores: int | None = None
    use_cache: bool = True

    def cells(self) -> list[Cell]:
        """Seed by seed, so that a run stopped early still covers every set."""
        seeds = {row: self.row_seeds.get(row, self.seeds) for row in self.variants}
        return [
            Cell(variant, name, seed)
            for seed in dict.fromkeys(chain(*seeds.values()))
            for name in self.sets
            for row, variant in self.variants.items()
            if seed in seeds[row]
        ]


def read_suites(path: Path = SUITES_FILE) -> dict[str, Suite]:
    suites = {}
    for name, table in tomllib.loads(path.read_text(encoding="utf-8")).items():
        shared = table.pop("shared", {})
        try:
            rows = table.pop("variants")
            row_seeds = {row: own.pop("seeds") for row, own in rows.items() if "seeds" in own}
            variants = {row: Variant(**shared | own) for row, own in rows.items()}
            suites[name] = Suite(name=name, variants=variants, row_seeds=row_seeds, **table)
        except (KeyError, TypeError) as error:
            raise BenchmarkError(f"Suite {name!r} in {path.name} is malformed: {error}") from error
    return suites
