"""Measures how well names are read, and how fast.

python -m benchmarks.names                 the figures
python -m benchmarks.names --show cases70  the elements of its 30 largest cases, to be read
"""

import argparse
import gc
import json
import lzma
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from benchmarks.corpora import read_set
from benchmarks.folders import ROOT, label_file
from casetrace_models import (
    ALONE,
    METHODS,
    Clusterer,
    ClusterSummary,
    Element,
    Features,
    Lexicon,
    fold,
)
from casetrace_models.features import release_0_1
from casetrace_models.features.corpus import read_corpus
from casetrace_models.features.extractor import collector_paused
from casetrace_models.text.tokenizer import short_place

TYPES = ("person", "place", "organization")
_SHOWN_CASES = 30
_TIMINGS = 9


class Sentence(NamedTuple):
    text: str
    elements: set[Element]


def read_sentences() -> list[Sentence]:
    """The even ones are those that the weights of names are fitted on."""
    with lzma.open(label_file("ner.jsonl.xz"), "rt", encoding="utf-8") as lines:
        return [
            Sentence(row["text"], {_as_shown(**each) for each in row["elements"]})
            for row in map(json.loads, lines)
        ]


def f1_by_type(true: Sequence[set[Element]], found: Sequence[set[Element]]) -> dict[str, float]:
    """Over each sentence's set of elements, less the names of one character."""
    right: Counter[str] = Counter()
    both: Counter[str] = Counter()
    for wanted, got in zip(true, found, strict=True):
        wanted, got = ({each for each in side if len(each.text) > 1} for side in (wanted, got))
        right.update(each.type for each in wanted & got)
        both.update(each.type for each in (*wanted, *got))
    return {kind: round(2 * right[kind] / max(both[kind], 1), 3) for kind in TYPES}


def sentence_scores() -> dict[str, dict[str, float]]:
    sentences = read_sentences()
    true, features = [each.elements for each in sentences], Features.of(e.text for e in sentences)
    scores = {}
    for way, lexicon in (("alone", Lexicon()), ("as a corpus", Lexicon.learn(features))):
        found = [set(text.elements) for text in lexicon.texts(features)]
        scores[f"{way}, all"] = f1_by_type(true, found)
        scores[f"{way}, odd half"] = f1_by_type(true[1::2], found[1::2])
    return scores


def missed_key_names(name: str, model: Clusterer[Any] | None = None) -> tuple[list[Element], int]:
    """Those not shown by the cluster that has most of their case, and the number looked for."""
    lines = label_file("key-names.jsonl").read_text("utf-8").splitlines()
    rows = [row for row in map(json.loads, lines) if row["corpus"] == name]
    data = read_set(name)
    model = model or METHODS["fusion"]().fit(data.documents)
    missed = []
    for row in rows:
        pairs = zip(model.labels_.tolist(), data.labels, strict=True)
        clusters = Counter(at for at, label in pairs if label == row["label"] and at != ALONE)
        shown = model.clusters_[clusters.most_common(1)[0][0]].elements if clusters else []
        wanted = Element(row["text"], row["type"])
        if wanted not in [element[:2] for element in shown]:
            missed.append(wanted)
    return missed, len(rows)


def reading_seconds() -> dict[str, float]:
    """The median of fresh processes, taken in turns so that both readers meet the same load."""
    seconds: dict[str, list[float]] = {"now": [], "0.1.0": []}
    for _ in range(_TIMINGS):
        for reader, times in seconds.items():
            command = [sys.executable, "-m", "benchmarks.names", "--time", reader]
            times.append(float(subprocess.check_output(command, cwd=ROOT)))
    return {reader: round(sorted(times)[_TIMINGS // 2], 2) for reader, times in seconds.items()}


def _time(reader: str) -> float:
    documents = read_set("cases70").documents
    started = time.perf_counter()
    if reader == "0.1.0":
        corpus = release_0_1.read_corpus(documents)
    else:
        with collector_paused():  # as `fit` reads
            features = Features.of(documents)
            corpus = read_corpus(documents, features, Lexicon.learn(features))
        gc.collect(0)  # the one collection that this puts off
    seconds = time.perf_counter() - started
    del corpus  # only now, as freeing it is no part of reading
    return seconds


def _as_shown(text: str, type: str) -> Element:
    return Element(short_place(fold(text)) if type == "place" else fold(text), type)


def _describe(cluster: ClusterSummary) -> str:
    elements = ", ".join(f"{text} ({kind[:3]} {count})" for text, kind, count in cluster.elements)
    return f"{cluster.name} [{cluster.size}] {'/'.join(cluster.region)}\n    {elements}"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--show", metavar="SET")
    parser.add_argument("--time", choices=["now", "0.1.0"], help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.time:
        print(_time(options.time))
    elif options.show:
        clusters = METHODS["fusion"]().fit(read_set(options.show).documents).clusters_
        print(*map(_describe, clusters[:_SHOWN_CASES]), sep="\n")
    else:
        for way, scores in sentence_scores().items():
            print(f"F1, {way}: {scores}")
        for name in ("cases70", "feed136"):
            missed, total = missed_key_names(name)
            print(f"Key names of {name}: {total - len(missed)} of {total}. Missed: {missed}")
        print(f"Seconds to read cases70: {reading_seconds()}")


if __name__ == "__main__":
    main()
