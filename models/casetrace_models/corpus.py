"""Documents as the methods see them: tokenised once, copies folded, in an order of their own."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from casetrace_models.arrays import ALONE, Ints
from casetrace_models.documents import Document, Element
from casetrace_models.text.cleaning import clean, fold
from casetrace_models.text.tokenizer import Tokenizer

READ_LENGTH = 3000
"""Characters read of a text. A report has named its case long before; the rest only costs time."""


@dataclass(frozen=True, slots=True)
class Text:
    """One distinct text with at least one usable word."""

    title: str  # cleaned, as is the body
    body: str
    words: list[str]  # the title's, then the body's
    title_length: int  # in words
    elements: list[Element]
    day: float  # of the earliest copy, since 1970; NaN if none has a date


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
    copies: dict[tuple[str, str], list[int]] = defaultdict(list)
    for position, document in enumerate(documents):
        copies[_clean_start(document.title), _clean_start(document.text)].append(position)

    texts: list[Text] = []
    text_of = np.full(len(documents), ALONE)
    # Sorted, so that the order in which documents arrive changes nothing.
    for done, (title, body) in enumerate(sorted(copies)):
        report(done / len(copies))
        positions = copies[title, body]
        text = _read_text(title, body, [documents[position] for position in positions], tokenizer)
        if text.words:
            text_of[positions] = len(texts)
            texts.append(text)
    silent = text_of == ALONE
    _follow_reposts(documents, text_of)
    return Corpus(texts, text_of, follows=silent & (text_of != ALONE))


def _clean_start(text: str) -> str:
    # Markup can be most of a page, so only a text without any is cut before it is cleaned.
    return clean(text if "<" in text else text[: 2 * READ_LENGTH])[:READ_LENGTH]


def _read_text(title: str, body: str, copies: list[Document], tokenizer: Tokenizer) -> Text:
    title_words, title_elements = tokenizer(title)
    body_words, body_elements = tokenizer(body)
    given = {
        Element(fold(text).strip(), kind) for copy in copies for text, kind in copy.elements
    }
    elements = [*sorted(given), *title_elements, *body_elements]
    first_types = {element.text: element for element in reversed(elements) if element.text}
    days = [copy.published_at.timestamp() / 86400 for copy in copies if copy.published_at]
    return Text(
        title,
        body,
        title_words + body_words,
        len(title_words),
        [first_types[text] for text in dict.fromkeys(e.text for e in elements) if text],
        min(days, default=np.nan),
    )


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
