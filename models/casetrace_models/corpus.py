"""Documents as the methods see them: tokenised once, copies folded, in an order of their own."""

from collections import defaultdict
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from casetrace_models.arrays import ALONE, Ints
from casetrace_models.devices import usable_cores
from casetrace_models.documents import Document, Element
from casetrace_models.text.cleaning import clean, fold
from casetrace_models.text.processes import map_in_processes
from casetrace_models.text.tokenizer import Tokenizer

READ_LENGTH = 1200
"""Characters read of a text. A report has named its case long before; the rest only costs time."""

_BATCH_SIZE = 256
# A process takes a second or two to start and learn the common words; this much work repays it.
_CHARACTERS_PER_PROCESS = 4_000_000
_OVERHEAD_PER_TEXT = 50  # in characters that take as long
_MOST_PROCESSES = 6  # more would only wait for this one to take in their results

_Source = tuple[str, str]  # a title and a body
_Reading = tuple[_Source, list[str], int, list[Element]]  # cleaned, then as in `Text`


@dataclass(frozen=True, slots=True)
class Text:
    """One distinct text with at least one usable word."""

    title: str  # cleaned, as is the body
    body: str
    words: list[str]  # the title's, then the body's
    title_length: int  # in words
    elements: list[Element]


@dataclass(frozen=True)
class Corpus:
    texts: list[Text]
    text_of: Ints
    """For each document, the position of its text, or `ALONE` if it has no usable word."""
    follows: NDArray[np.bool_]
    """For each document, whether its text is only that of the document that it reposts."""


def read_corpus(
    documents: Sequence[Document],
    tokenizer: Tokenizer,
    report: Callable[[float], None] = lambda fraction: None,
) -> Corpus:
    """Clean and tokenise the documents. `report` is told the share that is done."""
    sources: dict[_Source, list[int]] = defaultdict(list)
    for position, document in enumerate(documents):
        sources[_start(document.title), _start(document.text)].append(position)

    readings: dict[_Source, _Reading] = {}
    copies: dict[_Source, list[int]] = defaultdict(list)
    with closing(_read_all(list(sources), tokenizer, report)) as results:
        for positions, reading in zip(sources.values(), results, strict=True):
            cleaned, words, _, _ = reading
            if words:
                readings[cleaned] = reading
                copies[cleaned] += positions

    texts: list[Text] = []
    rows = [ALONE] * len(documents)
    # Sorted, so that the order in which documents arrive changes nothing.
    for row, cleaned in enumerate(sorted(copies)):
        texts.append(_text(readings[cleaned], [documents[place] for place in copies[cleaned]]))
        for position in copies[cleaned]:
            rows[position] = row
    text_of = np.array(rows, np.int64)
    silent = text_of == ALONE
    _follow_reposts(documents, text_of)
    return Corpus(texts, text_of, follows=silent & (text_of != ALONE))


def _start(text: str) -> str:
    # Markup can be most of a page, so only a text without any is cut before it is cleaned.
    return text if "<" in text else text[: 2 * READ_LENGTH]


def _read_all(
    sources: list[_Source], tokenizer: Tokenizer, report: Callable[[float], None]
) -> Generator[_Reading, None, None]:
    """Each source's reading, in order, with one object for all uses of a word or an element."""
    work = sum(len(title) + min(len(body), READ_LENGTH) for title, body in sources)
    work += _OVERHEAD_PER_TEXT * len(sources)
    n_processes = min(work // _CHARACTERS_PER_PROCESS, _MOST_PROCESSES)
    if n_processes > 1:  # counting the cores takes longer than reading a few texts
        n_processes = min(n_processes, usable_cores())
    batches = [sources[at : at + _BATCH_SIZE] for at in range(0, len(sources), _BATCH_SIZE)]
    shared: dict[Any, Any] = {}
    with closing(map_in_processes(partial(_read, tokenizer), batches, n_processes)) as results:
        for done, batch in enumerate(results, start=1):
            for cleaned, words, title_length, elements in batch:
                words = list(map(shared.setdefault, words, words))
                yield cleaned, words, title_length, list(map(shared.setdefault, elements, elements))
            report(done / len(batches))


def _read(tokenizer: Tokenizer, sources: list[_Source]) -> list[_Reading]:
    readings = []
    for source in sources:
        title, body = clean(source[0])[:READ_LENGTH], clean(source[1])[:READ_LENGTH]
        words, elements = tokenizer(body)
        title_words, title_elements = tokenizer(title)
        elements = _one_type_each(title_elements + elements)
        readings.append(((title, body), title_words + words, len(title_words), elements))
    return readings


def _text(reading: _Reading, copies: list[Document]) -> Text:
    (title, body), words, title_length, elements = reading
    given = {Element(fold(text).strip(), kind) for copy in copies for text, kind in copy.elements}
    if given:
        elements = _one_type_each([element for element in sorted(given) if element.text] + elements)
    return Text(title, body, words, title_length, elements)


def _one_type_each(elements: list[Element]) -> list[Element]:
    """Of the elements with one text, the first."""
    firsts: dict[str, Element] = {}
    for element in elements:
        firsts.setdefault(element.text, element)
    return list(firsts.values())


def _follow_reposts(documents: Sequence[Document], text_of: Ints) -> None:
    """Give a repost that says nothing the text of its original, through any chain of such."""
    silent_reposts: dict[str, list[int]] = defaultdict(list)
    for position in np.flatnonzero(text_of == ALONE).tolist():
        if (original := documents[position].repost_of) is not None:
            silent_reposts[original].append(position)
    placed = np.flatnonzero(text_of != ALONE).tolist()
    while placed and silent_reposts:
        position = placed.pop()
        if (document_id := documents[position].id) is not None:
            reposts = silent_reposts.pop(document_id, [])
            text_of[reposts] = text_of[position]
            placed += reposts
