"""Sets made from the real ones, the same every time: `noisy70`, `half-SET` and others."""

import dataclasses
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from random import Random

from benchmarks.corpora import LabelledSet, read_set
from benchmarks.folders import BenchmarkError
from casetrace_models import Document

REPORT_SETS = ("cases70", "cases13", "feed136", "events231")
CHATTER_SETS = ("weibo5", "posts30")
CHATTER_SHARE = 0.7
PASSAGE_LENGTH = 80
POST_LENGTH = 140
_SENTENCE = re.compile(r"[^。！？!?\n]{8,}[。！？!?]?")


def load_set(name: str) -> LabelledSet:
    """A real set, or a generated one."""
    if name == "noisy70":
        return with_chatter(read_set("cases70"), [post for _, post in _pooled(CHATTER_SETS)])
    if name.startswith("half-"):
        return half_of_cases(read_set(name.removeprefix("half-")))
    if match := re.fullmatch(r"passages(\d+)", name):
        return passages(_pooled(REPORT_SETS), int(match[1]))
    if match := re.fullmatch(r"week(\d+)", name):
        return week(_pooled(REPORT_SETS + CHATTER_SETS), int(match[1]))
    return read_set(name)


def half_of_cases(whole: LabelledSet) -> LabelledSet:
    cases = sorted(set(filter(None, whole.labels)))
    chosen = set(Random(0).sample(cases, len(cases) // 2))
    kept = [position for position, label in enumerate(whole.labels) if label in chosen]
    return LabelledSet([whole.documents[i] for i in kept], [whole.labels[i] for i in kept])


def with_chatter(news: LabelledSet, chatter: list[Document]) -> LabelledSet:
    random = Random(0)
    count = round(len(news.documents) * CHATTER_SHARE / (1 - CHATTER_SHARE))
    _require(count, len(chatter), "posts of chatter")
    # Chatter borrows the news's dates, or having none would give it away.
    dated = [
        dataclasses.replace(post, published_at=random.choice(news.documents).published_at)
        for post in random.sample(chatter, count)
    ]
    return LabelledSet(news.documents + dated, news.labels + [None] * count)


def passages(reports: Iterable[tuple[str, Document]], count: int) -> LabelledSet:
    """Distinct passages of equal length. A smaller count gives a random part of a larger one."""
    sources: dict[str, tuple[str, datetime | None]] = {}
    for case, report in reports:
        text = " ".join(report.text.split())
        for end in range(PASSAGE_LENGTH, len(text) + 1, PASSAGE_LENGTH):
            sources.setdefault(text[end - PASSAGE_LENGTH : end], (case, report.published_at))
    _require(count, len(sources), "passages")
    texts = list(sources)
    Random(0).shuffle(texts)
    return LabelledSet(
        [Document(text=text, published_at=sources[text][1]) for text in texts[:count]],
        [sources[text][0] for text in texts[:count]],
    )


def week(sources: Iterable[tuple[str, Document]], count: int) -> LabelledSet:
    """Distinct posts over seven days, each joining two sentences that were written of one case."""
    sentences: dict[str, list[str]] = defaultdict(list)
    cases = []  # once per document, so that large cases stay large
    for case, document in sources:
        if found := _SENTENCE.findall(f"{document.title}\n{document.text}"):
            sentences[case] += [sentence[: POST_LENGTH // 2] for sentence in found]
            cases.append(case)
    random = Random(0)
    posts: dict[str, str] = {}
    for _ in range(20 * count if cases else 0):
        case = random.choice(cases)
        posts["".join(random.choices(sentences[case], k=2))] = case
        if len(posts) == count:
            break
    _require(count, len(posts), "distinct posts")
    monday = datetime(2024, 1, 1, tzinfo=UTC)
    documents = [
        Document(text=text, published_at=monday + timedelta(days=7 * random.random()))
        for text in posts
    ]
    return LabelledSet(documents, list(posts.values()))


def _pooled(names: Iterable[str]) -> Iterator[tuple[str, Document]]:
    for name in names:
        for document, label in zip(*read_set(name), strict=True):
            yield f"{name}/{label}", document


def _require(wanted: int, available: int, what: str) -> None:
    if wanted > available:
        raise BenchmarkError(f"The sets give {available:,} {what}, not {wanted:,}.")
