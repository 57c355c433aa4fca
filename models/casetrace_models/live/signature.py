"""What is kept of a document so that it can be compared without being read again."""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

from casetrace_models.arrays import ALONE
from casetrace_models.corpus import Text, read_corpus
from casetrace_models.documents import Document, Element, as_documents
from casetrace_models.graph import terms as weighting
from casetrace_models.live.vectors import Vector, heaviest, pack, scaled_to, unpack
from casetrace_models.text.cleaning import fold
from casetrace_models.text.tokenizer import Tokenizer

PAIR_MARK = "~"
"""Starts a pair of characters, which no word does."""
MOST_WORDS = 100
MOST_PAIRS = 100
MOST_ELEMENTS = 30
COPY_CHARACTERS = (40, 200)  # of a body: enough to stand without its title, and the most compared
_HAN_PAIR = re.compile("(?=([\u3400-\u9fff]{2}))")
_NOT_A_LETTER = re.compile(r"[\W_]+")


@dataclass(frozen=True, slots=True)
class Signature:
    """A document's weighted words and character pairs. It depends on no run and no other text.

    Documents share a `copy_key` if they differ only in punctuation, links, mentions, script, the
    tail of a long text, or the title over one.
    """

    terms: Mapping[str, float]
    elements: tuple[Element, ...]
    copy_key: str

    @classmethod
    def of(
        cls,
        documents: Iterable[str | Document],
        stop_words: Iterable[str] = (),
        user_words: Iterable[str] = (),
    ) -> list[Self]:
        given = as_documents(documents)
        # Without their ids and elements, so that no document of the batch affects another.
        bare = [Document(title=document.title, text=document.text) for document in given]
        corpus = read_corpus(bare, _tokenizer(tuple(stop_words), tuple(user_words)))
        return [
            cls({}, (), _digest(f"{document.title}\n{document.text}"))
            if row == ALONE
            else cls._of_text(corpus.texts[row], document.elements)
            for document, row in zip(given, corpus.text_of.tolist(), strict=True)
        ]

    @classmethod
    def _of_text(cls, text: Text, given: Iterable[Element]) -> Self:
        own = {name: kind for written, kind in given if (name := " ".join(fold(written).split()))}
        types = own | {name: kind for name, kind in text.elements if name not in own}
        words = _counted(
            [*own, *text.words[: text.title_length]],
            text.words[text.title_length :][: weighting.BODY_WORDS],
            weighting.HALF_WEIGHT_WORD,
        )
        for name in types.keys() & words.keys():
            words[name] *= weighting.ELEMENT_WEIGHT
        pairs = _counted(
            _HAN_PAIR.findall(text.title),
            _HAN_PAIR.findall(text.body[: weighting.BODY_CHARACTERS]),
            weighting.HALF_WEIGHT_CHARACTER,
        )
        terms = scaled_to(heaviest(words, MOST_WORDS), 1 - weighting.PAIR_SHARE)
        pairs = scaled_to(heaviest(pairs, MOST_PAIRS), weighting.PAIR_SHARE)
        terms |= {PAIR_MARK + pair: weight for pair, weight in pairs.items()}
        elements = tuple(Element(*each) for each in types.items())[:MOST_ELEMENTS]
        return cls(unpack(pack(terms)), elements, _copy_key(text))  # rounded, as it will be stored

    @property
    def is_silent(self) -> bool:
        return not self.terms

    def to_bytes(self) -> bytes:
        values = [pack(self.terms), self.elements, self.copy_key]
        return json.dumps(values, ensure_ascii=False, separators=(",", ":")).encode()

    @classmethod
    def from_bytes(cls, stored: bytes) -> Self:
        terms, elements, copy_key = json.loads(stored)
        return cls(unpack(terms), tuple(map(Element._make, elements)), copy_key)


@lru_cache(maxsize=4)
def _tokenizer(stop_words: tuple[str, ...], user_words: tuple[str, ...]) -> Tokenizer:
    """Kept, since looking up a report's words for the first time takes most of its reading."""
    return Tokenizer(stop_words, user_words)


def _counted(title: list[str], body: list[str], half_weight_at: int) -> Vector:
    """As `graph` and `fusion` count: the title most, the body ever less, repeats levelling off."""
    counts: Vector = defaultdict(float)
    for term in title:
        counts[term] += weighting.TITLE_WEIGHT
    for position, term in enumerate(body):
        counts[term] += half_weight_at / (half_weight_at + position)
    return {term: count / (count + weighting.SATURATION) for term, count in counts.items()}


def _copy_key(text: Text) -> str:
    enough, most = COPY_CHARACTERS
    letters = _NOT_A_LETTER.sub("", text.body[: 2 * most])[:most]
    if len(letters) < enough:
        letters = _NOT_A_LETTER.sub("", text.title) + letters
    return _digest(letters.lower())


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:16]
