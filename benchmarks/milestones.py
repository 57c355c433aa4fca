"""Measures how well cases' steps are found, how steadily, and how fast.

python -m benchmarks.milestones                 the figures
python -m benchmarks.milestones --show cases70  the milestones of its cases, to be read
"""

import argparse
import json
import random
import statistics
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import UTC, date
from typing import Any, NamedTuple

from benchmarks.corpora import LabelledSet, read_set
from benchmarks.folders import label_file
from casetrace_models import ALONE, METHODS, Clusterer, ClusterSummary, Document, fold
from casetrace_models.features.text import copy_key
from casetrace_models.stories.chronicle import Chronicle, Report
from casetrace_models.stories.milestones import Course
from casetrace_models.stories.steps import STEPS

_DAYS_OFF = 2
_TIMED_ARRIVALS = 50


class Case(NamedTuple):
    label: str | None  # that most of its reports have
    documents: list[Document]
    words: list[str]

    @property
    def reports(self) -> list[Report]:
        return [
            Report(key, each.published_at, copy_key(each.title, each.text))
            for key, each in enumerate(self.documents)
        ]

    def chronicle(self) -> Chronicle:
        reports = self.reports
        read = {key: self.documents[key] for key in Chronicle.sample(reports, UTC)}
        return Chronicle(UTC).extended(reports, read, self.words)


def fitted_cases(
    data: LabelledSet, labels: Sequence[int], clusters: Sequence[ClusterSummary]
) -> list[Case]:
    members = defaultdict(list)
    for position, number in enumerate(labels):
        members[number].append(position)
    cases = []
    for cluster in clusters:
        positions = members[cluster.cluster]
        [(label, _)] = Counter(data.labels[at] for at in positions).most_common(1)
        cases.append(Case(label, [data.documents[at] for at in positions], _words(cluster)))
    return cases


def cases_by_label(
    data: LabelledSet, labels: Sequence[int], clusters: Sequence[ClusterSummary], *, true: bool
) -> dict[str | None, Case]:
    """For each label, the cluster with most of its reports; or, if `true`, exactly its reports."""
    cases, fitted = {}, fitted_cases(data, labels, clusters)
    for label in dict.fromkeys(data.labels):
        positions = [at for at, each in enumerate(data.labels) if each == label]
        found = Counter(labels[at] for at in positions if labels[at] != ALONE).most_common(1)
        if found:
            case = fitted[found[0][0]]
            documents = [data.documents[at] for at in positions] if true else case.documents
            cases[label] = case._replace(label=label, documents=documents)
    return cases


def missed_steps(name: str, cases: dict[str | None, Case]) -> tuple[list[dict[str, str]], int]:
    """The labelled steps that are not found within two days, and the number looked for."""
    lines = label_file("milestones.jsonl").read_text("utf-8").splitlines()
    rows = [row for row in map(json.loads, lines) if row["corpus"] == name]
    found = {
        label: Course.of(cases[label].chronicle()).milestones
        for label in {row["label"] for row in rows} & cases.keys()
    }
    missed = [
        row
        for row in rows
        if not any(
            each.stage == row["stage"]
            and abs((each.at.date() - date.fromisoformat(row["date"])).days) <= _DAYS_OFF
            for each in found.get(row["label"], ())
        )
    ]
    return missed, len(rows)


def found_shares(name: str, model: Clusterer[Any] | None = None) -> dict[str, float]:
    """Of the labelled steps, in the fitted clusters and in the true cases."""
    data = read_set(name)
    model = model or METHODS["fusion"]().fit(data.documents)
    shares = {}
    for way, true in (("fitted", False), ("true", True)):
        cases = cases_by_label(data, model.labels_.tolist(), model.clusters_, true=true)
        missed, total = missed_steps(name, cases)
        shares[way] = round(1 - len(missed) / total, 3)
    return shares


def steadiness(cases: Sequence[Case], seed: int = 0) -> dict[str, float]:
    """How far cases built one report at a time, in a random order, agree with those built at once.

    Milestones agree if they have one stage and one day. The figure is shared ÷ either's.
    """
    shared: Counter[str] = Counter()
    either: Counter[str] = Counter()
    for case in cases:
        chronicle = Chronicle(UTC)
        for report in random.Random(seed).sample(case.reports, len(case.documents)):
            read = {report.key: case.documents[report.key]}
            chronicle = chronicle.extended([report], read, case.words)
        one, other = Course.of(chronicle), Course.of(case.chronicle())
        for part, a, b in zip(
            ("steps", "milestones", "stage", "start"), *map(_parts, (one, other)), strict=True
        ):
            shared[part] += len(a & b)
            either[part] += len(a | b)
    return {part: round(shared[part] / max(total, 1), 3) for part, total in either.items()}


def milliseconds(case: Case) -> dict[str, float]:
    """Processor time to read a report, and the median to load, extend, judge and store a case."""
    reports = case.reports
    read = dict(enumerate(case.documents))
    started = time.process_time()
    chronicle = Chronicle(UTC).extended(reports[:-_TIMED_ARRIVALS], read, case.words)
    reading = (time.process_time() - started) / max(len(reports) - _TIMED_ARRIVALS, 1)
    stored, arrivals = chronicle.to_bytes(), []
    for report in reports[-_TIMED_ARRIVALS:]:
        started = time.process_time()
        chronicle = Chronicle.from_bytes(stored, UTC).extended([report], read, case.words)
        Course.of(chronicle)
        stored = chronicle.to_bytes()
        arrivals.append(time.process_time() - started)
    return {
        "a report read": round(1000 * reading, 3),
        "an arrival": round(1000 * statistics.median(arrivals), 2),
    }


def describe(case: Case) -> str:
    course = Course.of(case.chronicle())
    lines = [f"{case.label} [{len(case.documents)}] {course.stage}"]
    lines += [f"  {e.at.date()} {e.stage} ({e.count}) {e.headline}" for e in course.milestones]
    if latest := course.latest:
        lines.append(f"  latest: {latest.at and latest.at.date()} {latest.headline}")
    return "\n".join(lines)


def _words(cluster: ClusterSummary) -> list[str]:
    return [fold(word) for word in (*cluster.keywords, *(each.text for each in cluster.elements))]


def _parts(course: Course) -> list[set[object]]:
    days = [(each.stage, each.at.date()) for each in course.milestones]
    steps = [each for each in days if each[0] in STEPS]
    return [set(steps), set(days), {course.stage}, {course.started_at}]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--show", metavar="SET")
    name = (options := parser.parse_args()).show or "cases70"
    data = read_set(name)
    model = METHODS["fusion"]().fit(data.documents)
    cases = fitted_cases(data, model.labels_.tolist(), model.clusters_)
    if options.show:
        print(*map(describe, cases), sep="\n")
        return
    largest = max(cases, key=lambda case: len(case.documents))
    print(f"Labelled steps found: {found_shares(name, model)}")
    print(f"The same when built one report at a time: {steadiness(cases)}")
    print(f"Milliseconds, in a case of {len(largest.documents)} reports: {milliseconds(largest)}")


if __name__ == "__main__":
    main()
