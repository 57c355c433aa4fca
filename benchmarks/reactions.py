"""Compares the ways to group short posts without K, at the sizes that a request sees.

python -m benchmarks.reactions                 B-cubed F1 and CPU seconds, as a table
python -m benchmarks.reactions --only graph    the rows whose names start so
python -m benchmarks.reactions --show weibo5   the reactions to each of its topics, to be read

A way is given a sample's texts, and no label or date. The methods that need K get the one at which
`mean-embedding` has the best silhouette, and their seconds include that search.
"""

import argparse
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from random import Random
from statistics import mean
from typing import Any, NamedTuple

import numpy as np

from benchmarks.corpora import read_set
from benchmarks.folders import BenchmarkError
from casetrace_models import ALONE, METHODS, Clusterer, Document, Features, Matcher, score
from casetrace_models.core.arrays import Ints
from casetrace_models.stories.reactions import grouping
from casetrace_models.stories.reactions.voices import read_sayings

SETS = ("weibo5", "posts30")
SIZES = (200, 2000)
_TRIED_COUNTS = (3, 5, 8, 12, 20, 30)
_MOST_POSTS = 2000  # that the service passes

Way = Callable[[list[Document]], Ints]


class Sample(NamedTuple):
    posts: list[Document]
    labels: list[str | None]


def draw(name: str, size: int, seeds: int) -> list[Sample]:
    data = read_set(name)
    everyone = range(len(data.labels))
    drawn = (Random(seed).sample(everyone, min(size, len(everyone))) for seed in range(seeds))
    return [
        Sample(
            [Document(text=data.documents[at].text) for at in each],
            [data.labels[at] for at in each],
        )
        for each in drawn
    ]


def measure(way: Way, samples: Sequence[Sample]) -> tuple[float, float]:
    """The means of B-cubed F1 and of CPU seconds. A post in no group is a group of its own."""
    scores, seconds = [], []
    for posts, labels in samples:
        Features.of(posts)  # a running service has met most words before
        started = time.process_time()
        groups = way(posts)
        seconds.append(time.process_time() - started)
        scores.append(score(labels, groups)["bcubed"])
    return mean(scores), mean(seconds)


def reaction_groups(posts: list[Document], *, as_shown: bool) -> Ints:
    """All its communities, or only the posts that fit the few groups that it shows."""
    sayings = read_sayings(posts, [None] * len(posts), (), ())
    vectors = grouping.vectors_of(sayings)
    if as_shown:
        groups = [each.rows for each in grouping.main_groups(sayings, vectors)[0]]
    else:
        groups = grouping.communities_of(sayings, vectors)
    labels = np.full(len(posts), ALONE)
    for label, rows in enumerate(groups):
        labels[[at for row in rows for at in sayings[row].positions]] = label
    return labels


def _without_k(method: str, posts: list[Document], granularity: float = 0.5) -> Ints:
    return METHODS[method](granularity=granularity, device="cpu").fit_predict(posts)


def _best_embedding(posts: list[Document]) -> Clusterer[Any]:
    features = Features.of(posts)
    counts = (count for count in _TRIED_COUNTS if count < len(posts) / 2)
    fits = (METHODS["mean-embedding"](n_clusters=k).fit(posts, features=features) for k in counts)
    return max(fits, key=lambda model: model.silhouette_ or 0)


def _with_chosen_k(method: str, posts: list[Document], **params: str) -> Ints:
    n_clusters = _best_embedding(posts).n_clusters
    return METHODS[method](n_clusters=n_clusters, params=params).fit_predict(posts)


def _mined_stcsmm(posts: list[Document]) -> Ints:
    with tempfile.TemporaryDirectory() as folder:
        clusters = _without_k("fusion", posts).tolist()
        Matcher(device="cpu").fit_cases(posts, clusters).save(f"{folder}/matcher")
        return _with_chosen_k("stcsmm", posts, matcher=f"{folder}/matcher")


WAYS: dict[str, Way] = {
    "reactions, communities": partial(reaction_groups, as_shown=False),
    "reactions, as shown": partial(reaction_groups, as_shown=True),
    **{
        f"graph, granularity {each}": partial(_without_k, "graph", granularity=each)
        for each in (0.25, 0.5, 0.75)
    },
    "mean-embedding": lambda posts: _best_embedding(posts).labels_,
    **{method: partial(_with_chosen_k, method) for method in ("lsi", "tfidf", "lda")},
    "fusion": partial(_without_k, "fusion"),
    "stcsmm, mined": _mined_stcsmm,
}


def largest_share(way: Way, name: str) -> float:
    """Of one topic's posts, the share in the largest group: the mean over the set's first five.

    This is the real job, for which there are no labels. Near 1, the way tells nothing apart.
    """
    shares = []
    for posts in list(_by_topic(name).values())[:5]:
        groups = way(posts)
        shares.append(np.bincount(groups[groups != ALONE], minlength=1).max() / len(posts))
    return float(mean(shares))


def _by_topic(name: str) -> dict[str, list[Document]]:
    topics: dict[str, list[Document]] = {}
    for document, label in zip(*read_set(name), strict=True):
        topics.setdefault(str(label), []).append(Document(text=document.text))
    return {label: topics[label][:_MOST_POSTS] for label in sorted(topics)}


def _show(name: str) -> None:
    for topic, posts in _by_topic(name).items():
        print(f"{topic} [{len(posts)}]")
        for each in grouping.group_reactions(posts):
            print(f"  {each.count} ({each.share:.0%}) {', '.join(each.keywords)}")
            print(*(f"      {quote.text}" for quote in each.examples), sep="\n")


def _compare(names: Sequence[str], seeds: int) -> None:
    columns = {f"{name} {size:,}": draw(name, size, seeds) for name in SETS for size in SIZES}
    print("| Way |", " | ".join(columns), "|\n| --- |" + " ---: |" * len(columns))
    for name in names:
        WAYS[name](next(iter(columns.values()))[0].posts)  # so that imports are not timed
        figures = (measure(WAYS[name], samples) for samples in columns.values())
        cells = (f"{f1:.3f} in {seconds:.2f} s" for f1, seconds in figures)
        print(f"| {name} |", " | ".join(cells), "|", flush=True)
    for name in names:
        if name.startswith(("reactions", "graph")):
            shares = ", ".join(f"{each} {largest_share(WAYS[name], each):.0%}" for each in SETS)
            print(f"Largest group within one topic, {name}: {shares}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--only", nargs="+", default=[""], metavar="WAY")
    parser.add_argument("--seeds", type=int, default=3, help="samples of each set and size")
    parser.add_argument("--show", metavar="SET")
    options = parser.parse_args()
    try:
        if options.show:
            _show(options.show)
        else:
            _compare([name for name in WAYS if name.startswith(tuple(options.only))], options.seeds)
    except BenchmarkError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
