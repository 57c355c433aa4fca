"""Arrivals among look-alikes, through HTTP: `python -m benchmarks.arrivals [--by-date]`.

A run learns half of the stories of each type, less each story's last five reports in the file.
`/assign` should put those five in their story's case, and every report of the other half in none.
"""

import argparse
import json
import lzma
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import Any, NamedTuple

import httpx
import numpy as np

from benchmarks.diagnostics import binned_error
from benchmarks.folders import BenchmarkError, corpus_file
from benchmarks.living import LiveCorpus, Report
from benchmarks.server import running_server

Story = list[Report]

_HELD_OUT = 5


class Figures(NamedTuple):
    placed_rightly: float  # in a case whose main story is the report's
    in_main_case: float  # in the case that has most of the report's story
    kept_out: float
    calibration_error: float  # of all that were placed, the other half's included


def read_halves(set_name: str, *, by_date: bool = False) -> tuple[list[Story], list[Story]]:
    """The stories of each type are dealt in turn, by their labels."""
    stories: dict[tuple[str, str], Story] = defaultdict(list)
    with lzma.open(corpus_file(set_name), "rt", encoding="utf-8") as lines:
        for number, row in enumerate(map(json.loads, lines)):
            if not (kind := row.get("metadata", {}).get("type")):
                raise BenchmarkError(f"Line {number + 1} of {set_name} has no metadata.type.")
            report = {name: row.get(name) for name in ("title", "text", "published_at", "label")}
            stories[kind, row["label"]].append(report | {"id": str(number)})
    dealt = [stories[key] for key in sorted(stories)]
    if by_date:
        dealt = [sorted(story, key=lambda each: each["published_at"] or "") for story in dealt]
    return dealt[::2], dealt[1::2]


def as_headlines(stories: Iterable[Story]) -> list[Story]:
    return [[each | {"title": None, "text": each["title"]} for each in story] for story in stories]


def measure(
    api: httpx.Client, known: Sequence[Story], unknown: Sequence[Story], request: Any
) -> Figures:
    """A known story with too few reports to train on is left out."""
    corpus = LiveCorpus(api, [each for story in known for each in story[:-_HELD_OUT]], request)
    later = [each for story in known if len(story) > _HELD_OUT for each in story[-_HELD_OUT:]]
    arrivals = later + [each for story in unknown for each in story]
    answers = corpus.answers("assign", arrivals)

    sizes = Counter((each["label"], each["case_id"]) for each in corpus.all_of("documents"))
    smallest_first = [pair for pair, _ in reversed(sizes.most_common()) if pair[1] is not None]
    main_case = dict(smallest_first)
    main_story = {case: label for label, case in smallest_first}

    placings = [(each["label"], it["case_id"]) for each, it in zip(arrivals, answers, strict=True)]
    is_placed = np.array([case is not None for _, case in placings])
    is_right = np.array([main_story.get(case) == label for label, case in placings])
    is_in_main = is_placed & [main_case.get(label) == case for label, case in placings]
    confidence = np.array([answer["confidence"] for answer in answers])
    return Figures(
        placed_rightly=is_right[: len(later)].mean(),
        in_main_case=is_in_main[: len(later)].mean(),
        kept_out=1 - is_placed[len(later) :].mean(),
        calibration_error=binned_error(confidence[is_placed], is_right[is_placed]),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--set", default="twin-pool", help="its documents need metadata.type")
    parser.add_argument("--request", type=json.loads, default={}, help="a run's body; {} if none")
    parser.add_argument("--by-date", action="store_true", help="the last five are the latest")
    arguments = parser.parse_args()
    try:
        halves = read_halves(arguments.set, by_date=arguments.by_date)
        forms = {"Full texts": list(halves), "Headlines": list(map(as_headlines, halves))}
        with running_server() as api:
            _show("", (name.replace("_", " ") for name in Figures._fields))
            for form, (first, second) in forms.items():
                rows = {
                    "first half": measure(api, first, second, arguments.request),
                    "second half": measure(api, second, first, arguments.request),
                }
                rows["mean"] = Figures(*map(fmean, zip(*rows.values(), strict=True)))
                for name, figures in rows.items():
                    _show(f"{form}, {name}", (f"{figure:.3f}" for figure in figures))
    except BenchmarkError as error:
        sys.exit(str(error))


def _show(name: str, cells: Iterable[str]) -> None:
    print(f"{name:<24}" + "".join(f"{cell:>19}" for cell in cells), flush=True)


if __name__ == "__main__":
    main()
