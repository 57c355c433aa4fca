"""Measures whether cases' short names are short, distinct and steady, and how fast they are made.

python -m benchmarks.short_names                 the figures, on cases70
python -m benchmarks.short_names --show cases70  each case's name, to be read for fitness to print
"""

import argparse
import random
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from benchmarks.corpora import read_set
from casetrace_models import METHODS, Document, short_names
from casetrace_models.text.tokenizer import is_han

_MOST_CHARACTERS, _MOST_WORDS = 16, 6
_READ = 600  # reports of a case, as the service reads
_LARGE = 100


class NamedCase(NamedTuple):
    members: frozenset[int]  # positions in the whole set
    names: list[str]
    headline: str
    seconds: float


def named_cases(
    documents: Sequence[Document], positions: Sequence[int], method: str
) -> list[NamedCase]:
    """Fits on the documents at these positions."""
    model = METHODS[method]().fit([documents[at] for at in positions])
    cases = []
    for cluster in model.clusters_:
        members = [positions[at] for at in (model.labels_ == cluster.cluster).nonzero()[0]]
        started = time.process_time()
        names = short_names([documents[at] for at in members[:_READ]], cluster)
        seconds = time.process_time() - started
        cases.append(NamedCase(frozenset(members), names or [""], cluster.name, seconds))
    return cases


def is_short(name: str) -> bool:
    if any(map(is_han, name)):
        return len(name) <= _MOST_CHARACTERS
    return 0 < len(name.split()) <= _MOST_WORDS


def same_cases(
    before: Sequence[NamedCase], after: Sequence[NamedCase]
) -> Iterator[tuple[NamedCase, NamedCase]]:
    """The pairs that share more than half of the reports of each."""
    for old in before:
        for new in after:
            if 2 * len(old.members & new.members) > max(len(old.members), len(new.members)):
                yield old, new


def steadiness(before: Sequence[NamedCase], after: Sequence[NamedCase]) -> Counter[str]:
    """The service keeps a name that is still in the list. The library always takes the first."""
    counts: Counter[str] = Counter()
    for old, new in same_cases(before, after):
        counts["cases"] += 1
        counts["with memory"] += old.names[0] in new.names
        counts["without memory"] += old.names[0] == new.names[0]
    return counts


def figures(name: str, method: str = "fusion", draws: int = 3) -> dict[str, float]:
    """Each draw is a fit on a random 10/11 of the set, compared with the fit on all of it."""
    documents = read_set(name).documents
    every = range(len(documents))
    cases = named_cases(documents, every, method)
    counts: Counter[str] = Counter()
    for seed in range(draws):
        earlier = sorted(random.Random(seed).sample(every, len(every) * 10 // 11))
        counts += steadiness(named_cases(documents, earlier, method), cases)
    firsts = Counter(case.names[0] for case in cases)
    large = sorted(case.seconds for case in cases if len(case.members) >= _LARGE) or [0]
    return {
        "cases": len(cases),
        "within the limit": sum(is_short(case.names[0]) for case in cases) / len(cases),
        "with a name of their own": sum(count == 1 for count in firsts.values()) / len(cases),
        "cases compared": counts["cases"],
        "unchanged, with memory": counts["with memory"] / counts["cases"],
        "unchanged, without memory": counts["without memory"] / counts["cases"],
        "median ms for a large case": 1000 * large[len(large) // 2],
    }


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--show", metavar="SET")
    parser.add_argument("--method", choices=sorted(METHODS), default="fusion")
    parser.add_argument("--draws", type=int, default=3, help="of 10/11 of the reports")
    options = parser.parse_args()
    if options.show:
        documents = read_set(options.show).documents
        for case in named_cases(documents, range(len(documents)), options.method):
            print(f"{case.names[0]}\t{len(case.members)}\t{case.headline}")
    else:
        for label, figure in figures("cases70", options.method, options.draws).items():
            print(f"{label}: {round(figure, 3)}")


if __name__ == "__main__":
    main()
