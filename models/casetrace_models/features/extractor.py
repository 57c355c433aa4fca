"""Reads documents into their features. No document's features depend on any other."""

import gc
import hashlib
import json
import zlib
from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import lru_cache, partial
from itertools import compress
from typing import Any, ClassVar, Self

from casetrace_models.core.devices import usable_cores
from casetrace_models.core.documents import Document, Element, as_documents
from casetrace_models.core.errors import DataError
from casetrace_models.text.boilerplate import without_boilerplate
from casetrace_models.text.cleaning import fold_name, normalize, strip_markup
from casetrace_models.text.elements import ElementFinder, leads
from casetrace_models.text.mentions import Mention
from casetrace_models.text.processes import map_in_processes
from casetrace_models.text.tokenizer import CAMEL_TAG, HUMP, Line, Tokenizer

READ_LENGTH = 1350
"""Bytes of UTF-8 read of a text: 450 Chinese characters, or some 220 English words.

A report has named its case long before; the rest only costs time.
"""

_SPARE = 150  # bytes cleaned beyond those, which is enough unless much of a text is markup
_BATCH_SIZE = 128
# A process takes a second to start and learn the common words; this much work repays it.
_CHARACTERS_PER_PROCESS = 1_200_000
_OVERHEAD_PER_TEXT = 100  # in characters that take as long
_MOST_PROCESSES = 6  # more would only wait for this one to take in their results

Source = tuple[str, str]  # a title and a body


@contextmanager
def collector_paused() -> Iterator[None]:
    """Reading makes no cycles, yet looking for them again and again took a sixth of its time."""
    if was_on := gc.isenabled():
        gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@dataclass(frozen=True, slots=True)
class Features:
    """One document's cleaned text, its words, and every span that may be a name.

    Spots count through the title, a line break and the body.
    """

    VERSION: ClassVar[int] = 3
    """Raised whenever the same document would give other features. Stored ones are then stale."""

    title: str
    body: str
    words: tuple[str, ...]
    starts: Sequence[int]  # of the words
    mentions: tuple[Mention, ...]
    has_tail: bool  # of its own: its body was not cut, and does not end with another's post
    given: tuple[Element, ...] = ()  # the document's own elements, folded
    digest: str = ""  # of what was written, if that has no word
    day: int | None = None  # of publication, counted as `date.toordinal` does

    @classmethod
    @collector_paused()
    def of(
        cls,
        documents: Iterable[str | Document],
        stop_words: Iterable[str] = (),
        user_words: Iterable[str] = (),
        *,
        progress: Callable[[float], None] = lambda fraction: None,
    ) -> list["Features"]:
        """`progress` is told the share that is done."""
        given = as_documents(documents)
        sources = [opening(document) for document in given]
        distinct = list(dict.fromkeys(sources))
        lists = tuple(stop_words), tuple(user_words)
        found = dict(zip(distinct, _extract_all(distinct, lists, progress), strict=True))
        return [_of_document(found[each], of) for each, of in zip(sources, given, strict=True)]

    @property
    def text(self) -> str:
        return f"{self.title}\n{self.body}"

    def to_bytes(self) -> bytes:
        words, starts = "\n".join(self.words), list(self.starts)
        values = [self.VERSION, self.title, self.body, words, starts, self.mentions]
        values += [self.has_tail, self.given, self.digest, self.day]
        written = json.dumps(values, ensure_ascii=False, separators=(",", ":"))
        return zlib.compress(written.encode(), 1)

    @classmethod
    def from_bytes(cls, stored: bytes) -> Self:
        version, *values = json.loads(zlib.decompress(stored))
        if version != cls.VERSION:
            raise DataError(f"These features have version {version}, not {cls.VERSION}. Read anew.")
        title, body, words, starts, mentions, has_tail, given, digest, day = values
        return cls(
            title,
            body,
            tuple(words.split("\n")) if words else (),
            array("H", starts),
            tuple(map(Mention._make, mentions)),
            has_tail,
            tuple(map(Element._make, given)),
            digest,
            day,
        )


class Extractor:
    def __init__(self, stop_words: Iterable[str] = (), user_words: Iterable[str] = ()) -> None:
        self.tokenizer = Tokenizer(stop_words, user_words)
        self._finder = ElementFinder(self.tokenizer)

    def __call__(self, sources: Sequence[Source]) -> list[Features]:
        cleaned = [(_content(title), _content(body)) for title, body in sources]
        texts = [f"{title}\n{body}" for title, body in cleaned]
        # A step at a time, while its tables are still in the processor's cache.
        lines = [self.tokenizer.line(text.lower()) for text in texts]
        words = list(map(self._words, texts, lines))
        mentions = list(map(self._finder.find, texts, lines, leads(texts)))
        found = []
        for source, parts, cut, names in zip(sources, cleaned, words, mentions, strict=True):
            is_cut = len(parts[1].encode()) > READ_LENGTH - 4
            has_tail = not (is_cut or "//@" in source[1] or "RT @" in source[1])
            found.append(Features(*parts, *cut, tuple(names), has_tail))
        return found

    def _words(self, text: str, line: Line) -> tuple[tuple[str, ...], Sequence[int]]:
        of_pieces = list(map(self.tokenizer.words.__getitem__, line.cuts))
        words, starts = list(filter(None, of_pieces)), array("H", compress(line.starts, of_pieces))
        # #FerryFire also gives its parts, so that it matches texts that write them apart.
        for tag in CAMEL_TAG.finditer(text) if "#" in text else ():
            if len(parts := HUMP.split(tag[1])) > 1:
                more = [word for part in parts if (word := self.tokenizer.words[part.lower()])]
                at = bisect_left(starts, tag.end())
                words[at:at], starts[at:at] = more, array("H", [tag.start(1)] * len(more))
        return tuple(words), starts


@lru_cache(maxsize=4)
def extractor(stop_words: tuple[str, ...] = (), user_words: tuple[str, ...] = ()) -> Extractor:
    """Kept, since looking up a report's words for the first time takes most of its reading."""
    return Extractor(stop_words, user_words)


def opening(document: Document, length: int = 2 * READ_LENGTH) -> Source:
    """Markup can be most of a page, so only a text without any is cut before it is cleaned."""
    title, text = (
        each if "<" in each else each[:length] for each in (document.title, document.text)
    )
    return title, text


def own_elements(document: Document) -> tuple[Element, ...]:
    folded = (Element(fold_name(text), kind) for text, kind in document.elements)
    return tuple(element for element in folded if element.text)


def short_digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:16]


def _content(text: str) -> str:
    if not text:
        return ""
    for start in (_first_bytes(text, READ_LENGTH + _SPARE), text):
        # İ is the one letter whose lower case is longer, which would shift every spot after it.
        normal = normalize(strip_markup(start)[: 2 * READ_LENGTH]).replace("İ", "I")
        whole = " ".join(without_boilerplate(normal).split())
        content = _first_bytes(whole, READ_LENGTH)
        if len(start) == len(text) or (len(whole) > len(content) + 10 and "<" not in start):
            break
    return content


def _first_bytes(text: str, count: int) -> str:
    if 4 * len(text) <= count:
        return text
    return text[:count].encode(errors="replace")[:count].decode(errors="ignore")


def _of_document(features: Features, document: Document) -> Features:
    if not features.words:
        return replace(features, digest=short_digest(f"{document.title}\n{document.text}"))
    return replace(features, given=own_elements(document), day=_day(document.published_at))


def _day(time: datetime | None) -> int | None:
    """In UTC, so that one moment is one day however it is written."""
    if time is None:
        return None
    with suppress(OverflowError):  # at the ends of the calendar, which some feeds give for no date
        time = time.astimezone(UTC) if time.tzinfo else time
    return time.toordinal()


def _extract_all(
    sources: list[Source],
    lists: tuple[tuple[str, ...], tuple[str, ...]],
    progress: Callable[[float], None],
) -> list[Features]:
    work = sum(len(title) + min(len(body), READ_LENGTH // 3) for title, body in sources)
    work += _OVERHEAD_PER_TEXT * len(sources)
    n_processes = min(work // _CHARACTERS_PER_PROCESS, _MOST_PROCESSES)
    if n_processes > 1:  # counting the cores takes longer than reading a few texts
        n_processes = min(n_processes, usable_cores())
    batches = [sources[at : at + _BATCH_SIZE] for at in range(0, len(sources), _BATCH_SIZE)]
    found: list[Features] = []
    # A helper's batch has its own copy of every word, which adds up in a large corpus.
    shares_words = n_processes > 1 and work > _CHARACTERS_PER_PROCESS * _MOST_PROCESSES
    shared: dict[Any, Any] = {}
    with closing(map_in_processes(partial(_extract, lists), batches, n_processes)) as results:
        for batch in results:
            if shares_words:
                batch = [
                    replace(each, words=tuple(map(shared.setdefault, each.words, each.words)))
                    for each in batch
                ]
            found += batch
            progress(len(found) / len(sources))
    return found


@collector_paused()
def _extract(lists: tuple[tuple[str, ...], ...], sources: list[Source]) -> list[Features]:
    return extractor(*lists)(sources)
