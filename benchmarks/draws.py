"""Draws labelled corpora of every shape from the sets, out of one half of their stories.

The same-case score is fitted on the half `fit`, and the half `report` shows how it does on
stories that it has not seen. The stories of one type are all in one half.
"""

import json
import lzma
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import timedelta
from functools import cache, partial
from typing import Literal, NamedTuple

import numpy as np
import rjieba

from benchmarks.corpora import LabelledSet, read_set
from benchmarks.folders import corpus_file
from casetrace_models import Document, Features, Lexicon
from casetrace_models.text.gazetteer import Place, gazetteer
from casetrace_models.text.regions import Region
from casetrace_models.text.tokenizer import is_han

Half = Literal["fit", "report"]
Stories = dict[str, list[Document]]
Random = np.random.Generator
# How many corpora a round has, from which sets, and how their stories are picked.
_Shape = tuple[int, tuple[str, ...], Callable[[Stories, Random], Stories]]

_NEWS = ("cases70", "feed136", "twin-pool", "loners")  # these share stories
_HEADLINES_SHARE = 0.35
_NAME_PARTS = "赵钱孙周吴郑冯陈蒋沈韩杨", "某某某志建晓", "伟芳娜敏静强磊军洋勇艳杰"
_PLACE_CHARACTERS = "柏樟枫桐溪浦岭坪湾泉沙洲榕杏荷莲松竹梅兰鹤雁麟虎石岩峰谷泽渡桥塘"


class Draw(NamedTuple):
    shape: str
    corpus: LabelledSet


def draws(half: Half, rounds: int = 1, *, rare: bool = False) -> Iterator[Draw]:
    """The `rare` shapes are what the usual ones have too little of."""
    random = np.random.default_rng(0)
    for _ in range(rounds):
        for shape, (count, sources, pick) in (_RARE_SHAPES if rare else _SHAPES).items():
            for _ in range(count):
                cases = pick(stories(sources, half), random)
                documents = [document for case in cases.values() for document in case]
                labels: list[str | None] = [label for label, case in cases.items() for _ in case]
                if documents[0].title and random.random() < _HEADLINES_SHARE:
                    documents = as_headlines(documents)
                if documents[0].published_at:
                    documents = _with_usual_faults(documents, random)
                yield Draw(shape, LabelledSet(documents, labels))


@cache
def stories(sources: tuple[str, ...], half: Half) -> Stories:
    found: dict[str, dict[tuple[str, str], Document]] = defaultdict(dict)
    for name in sources:
        for document, label in zip(*read_set(name), strict=True):
            found[str(label)][document.title, document.text[:50]] = document
    types = sorted(set(story_types().values()))
    halves = {label: types.index(kind) for label, kind in story_types().items()}
    return {
        label: list(documents.values())
        for label, documents in sorted(found.items())
        if halves.get(label, zlib.crc32(label.encode())) % 2 == (half == "report")
    }


@cache
def story_types() -> dict[str, str]:
    with lzma.open(corpus_file("twin-pool"), "rt", encoding="utf-8") as lines:
        return {row["label"]: row["metadata"]["type"] for row in map(json.loads, lines)}


def as_headlines(documents: Sequence[Document]) -> list[Document]:
    return [Document(text=each.title, published_at=each.published_at) for each in documents]


def _with_usual_faults(documents: list[Document], random: Random) -> list[Document]:
    """Most corpora keep their dates. Others have none, the day of the crawl, or some wrong."""
    dates = [document.published_at for document in documents]
    shuffled = [dates[at] for at in random.permutation(len(dates))]
    is_wrong = random.random(len(dates)) < 0.3
    faulty = (
        dates,
        [None] * len(dates),
        dates[:1] * len(dates),
        shuffled,
        [
            wrong if is_it else right
            for right, wrong, is_it in zip(dates, shuffled, is_wrong, strict=True)
        ],
    )
    chosen = faulty[random.choice(len(faulty), p=[0.6, 0.25, 0.04, 0.04, 0.07])]
    return [replace(each, published_at=date) for each, date in zip(documents, chosen, strict=True)]


def _some(documents: list[Document], count: int, random: Random) -> list[Document]:
    return [documents[at] for at in random.permutation(len(documents))[:count]]


def _spread_over_time(documents: list[Document], count: int, random: Random) -> list[Document]:
    """One report a day at most, so that the case is mostly its later episodes."""
    by_day = {each.published_at: each for each in _some(documents, len(documents), random)}
    return _some(list(by_day.values()), count, random)


def _of_sizes(
    stories: Stories,
    sizes: Sequence[int],
    random: Random,
    pick: Callable[[list[Document], int, Random], list[Document]] = _some,
) -> Stories:
    """Each size goes to a story that is large enough, or else to the largest that is left."""
    left = [list(stories)[at] for at in random.permutation(len(stories))]
    cases = {}
    for size in sorted(sizes, reverse=True)[: len(left)]:
        label = max(left, key=lambda label: min(len(stories[label]), size))
        left.remove(label)
        cases[label] = pick(stories[label], size, random)
    return cases


def _sized(
    cases: tuple[int, int], sizes: tuple[int, int], lone: tuple[int, int] = (0, 1)
) -> Callable[[Stories, Random], Stories]:
    """Each range is (least, one more than most): of cases, their sizes, and lone reports."""

    def pick(stories: Stories, random: Random) -> Stories:
        drawn = random.integers(*sizes, random.integers(*cases)).tolist()
        return _of_sizes(stories, drawn + [1] * random.integers(*lone), random)

    return pick


def _of_known_types(stories: Stories) -> Stories:
    return {label: each for label, each in stories.items() if label in story_types()}


def _twins(sizes: tuple[int, int]) -> Callable[[Stories, Random], Stories]:
    return lambda stories, random: _sized((25, 60), sizes)(_of_known_types(stories), random)


def _long_running(stories: Stories, random: Random) -> Stories:
    sizes = random.integers(5, 16, random.integers(6, 16)).tolist() + [1] * random.integers(6)
    return _of_sizes(stories, sizes, random, _spread_over_time)


def _long_tail(stories: Stories, random: Random) -> Stories:
    sizes = random.integers(150, 500) / np.arange(1, 120) ** random.uniform(1.1, 1.5)
    return _of_sizes(stories, sizes.clip(min=1).astype(int).tolist(), random)


def _sharing_a_word(stories: Stories, random: Random) -> Stories:
    """A handful, in which unrelated reports have a word in common, such as their city."""
    cases = _sized((0, 3), (2, 5), (0, 6))(stories, random)
    holders: dict[str, dict[str, Document]] = defaultdict(dict)
    for label in sorted(stories.keys() - cases.keys()):
        documents = _some(stories[label], 3, random)
        openings = [each.title or each.text for each in documents]
        for document, text in zip(documents, Lexicon().texts(Features.of(openings)), strict=True):
            for word in text.words:
                holders[word][label] = document
    shared = [list(each.items()) for each in holders.values() if len(each) > 1]
    for at in random.permutation(len(shared))[:2]:
        cases |= {label: [document] for label, document in shared[at][:2]}
    return cases


def _with_look_alikes(stories: Stories, random: Random, *, nearby: bool = False) -> Stories:
    """Half of some stories is retold as another incident, as the sets have few such close twins."""
    pick = _spread_over_time if random.random() < 0.5 else _some
    sizes = random.integers(6, 30, random.integers(6, 20)).tolist()
    cases = _of_sizes(_of_known_types(stories), sizes, random, pick)
    for label, case in list(cases.items())[::3]:
        cases[label], cases[f"{label} retold"] = case[::2], retold(case[1::2], random, nearby)
    return cases


def retold(documents: list[Document], random: Random, nearby: bool = False) -> list[Document]:
    """With other people, places, numbers and dates. If `nearby`, in its province and month."""
    features = Features.of(documents)
    texts = Lexicon.learn(features).texts(features)
    cities = [each for each in gazetteer().official if len(each) == 3 and each.endswith("市")]
    city = gazetteer().places[random.choice(sorted(cities))][0]
    if nearby:
        city = _neighboring_city(cities, [text.region for text in texts], random) or city
    swaps = {}
    for name, kind in sorted({element for text in texts for element in text.elements}):
        if kind == "person":
            swaps[name] = "".join(random.choice(list(each)) for each in _NAME_PARTS)
        elif kind == "place" and name != "中国":
            place = gazetteer().places.get(name, [None])[0]
            invented = "".join(random.choice(list(_PLACE_CHARACTERS), 2)) + name[2:][-1:]
            is_wide = place and not place.is_county
            swaps[name] = (
                city.path[0 if place and not place.parent else -1].chinese if is_wide else invented
            )
    for word in sorted({word for text in texts for word in text.words} - swaps.keys()):
        if len(word) > 1 and is_han(word) and not rjieba.has_word(word):  # a brand or a shop
            swaps[word] = "".join(random.choice(list(_PLACE_CHARACTERS), len(word)))
    swaps |= dict(zip("123456789", random.permutation(list("123456789")), strict=True))
    pattern = re.compile("|".join(map(re.escape, sorted(swaps, key=len, reverse=True))))
    shift = timedelta(days=int(random.integers(-300, 300)) // (10 if nearby else 1))
    return [
        Document(
            title=pattern.sub(lambda found: swaps[found[0]], each.title),
            text=pattern.sub(lambda found: swaps[found[0]], each.text),
            published_at=each.published_at and each.published_at + shift,
        )
        for each in documents
    ]


def _neighboring_city(cities: list[str], regions: list[Region], random: Random) -> Place | None:
    """One of the commonest province, that none of the regions is in."""
    province = Counter(region[:1] for region in regions).most_common(1)[0][0]
    named = {region[1] for region in regions if region[1:]}
    places = [
        place
        for place in (gazetteer().places[each][0] for each in sorted(cities))
        if (place.path[0].chinese,) == province and place.chinese not in named
    ]
    return places[random.integers(len(places))] if places else None


_SHAPES: dict[str, _Shape] = {
    "handful": (10, _NEWS, _sized((1, 4), (2, 5), (0, 14))),
    "lopsided": (3, _NEWS, _sized((1, 3), (20, 150), (0, 20))),
    "long-running": (6, _NEWS, _long_running),
    "mostly lone": (6, _NEWS, _sized((5, 20), (2, 8), (60, 110))),
    "noisy feed": (4, (*_NEWS, "events231"), _sized((1, 8), (5, 70), (100, 210))),
    "twins": (6, _NEWS, _twins((3, 16))),
    "look-alikes": (6, _NEWS, _with_look_alikes),
    "long tail": (3, _NEWS, _long_tail),
    "large": (2, _NEWS, _sized((20, 35), (20, 200))),
    "few and large": (1, ("cases13",), _sized((4, 8), (30, 300))),
    "front page": (4, ("events231",), _sized((1, 4), (2, 5), (5, 25))),
    "tiny events": (4, ("events231",), _sized((80, 120), (2, 9))),
    "posts": (1, ("posts30",), _sized((10, 16), (50, 350))),
    "tweets": (1, ("crisis26",), _sized((10, 14), (50, 400))),
    "few tweets": (2, ("crisis26",), _sized((3, 8), (3, 20), (0, 6))),
    "lone tweets": (6, ("crisis26",), _sized((1, 3), (2, 6), (6, 12))),
    "large twins": (4, _NEWS, _twins((15, 50))),
    "shared word": (16, _NEWS, _sharing_a_word),
    "shared word, tweets": (6, ("crisis26",), _sharing_a_word),
}
_RARE_SHAPES: dict[str, _Shape] = {
    "look-alikes nearby": (8, _NEWS, partial(_with_look_alikes, nearby=True)),
    "a case or two": (20, _NEWS, _sized((1, 3), (2, 6))),
    "a case or two, tweets": (4, ("crisis26",), _sized((1, 3), (2, 6))),
    # Without these, any two texts of a handful would be of one case.
    **{shape: _SHAPES[shape] for shape in _SHAPES if shape.startswith(("handful", "shared word"))},
    "lone tweets": _SHAPES["lone tweets"],
}
