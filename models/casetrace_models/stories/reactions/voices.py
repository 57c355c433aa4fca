"""Finds what people wrote themselves among a case's posts, less bots, adverts and quoted chains."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse.csgraph import connected_components

from casetrace_models.core.arrays import Ints, unit_rows
from casetrace_models.core.documents import Document
from casetrace_models.features.extractor import extractor
from casetrace_models.features.text import Text
from casetrace_models.grouping.neighbors import nearest_neighbors
from casetrace_models.stories.reactions.themes import count_advert_words, set_phrases, themes_of
from casetrace_models.text.boilerplate import without_boilerplate
from casetrace_models.text.cleaning import HAN, normalize, strip_markup
from casetrace_models.text.tokenizer import CAMEL_TAG, HUMP, Memo, Tokenizer
from casetrace_models.text.vocabulary import Vocabulary
from casetrace_models.text.word_lists import word_list

_CHAIN = re.compile(r"// ?[@＠]|\b[RM]T:? ?@")
NOT_SAID = re.compile(
    # A #topic# names the conversation. Not so `#one #two`, which are often words of the sentence.
    rf"#(?=[^#\n]{{0,40}}[{HAN}])[^#\s](?:[^#\n]{{0,58}}[^#\s])?#"
    r"|\[[^\[\]\s]{1,10}\]"  # an emoji, also one such as [打call] that cleaning keeps
)
_NOT_A_LETTER = re.compile(r"[\W\d_]+")
_HAN = re.compile(f"[{HAN}]")
_SPACED_WORD = re.compile(rf"[^\W\d_{HAN}]+")
_CONTACT = re.compile(r"https?://|www\.|t\.cn/|\d{7}")


@dataclass(frozen=True)
class Folding:
    """A length is in Chinese characters."""

    read: int = 600  # characters of a post that are looked at, markup included
    word_length: float = 1.5  # that a word of a spaced script counts for
    longest_phrase: int = 20  # people do not write a longer text alike by chance
    longest_stock_phrase: int = (
        32  # the same for one with a listed theme, as set phrases are longer
    )
    advert_doubt: float = 0.5  # of that length, lost for each sign of an advert
    copy_similarity: float = 0.75  # the cosine of two texts' sets of words, if one varies the other
    copies_compared: int = 4  # nearest texts; the others are reached through those


FOLDING = Folding()


@dataclass(frozen=True)
class Saying:
    """One wording, and who used it."""

    text: Text
    themes: list[str]
    keywords: list[str]  # its distinct words and set phrases, as they would be shown
    position: int  # of the post to quote
    positions: list[int]  # of all its posts
    voices: set[str | int]  # their authors; an unknown one is its post's position
    is_pasted: bool = False

    @property
    def is_advert(self) -> bool:
        return self.is_pasted and count_advert_words(self.text.body) > 0


def read_sayings(
    posts: Sequence[Document],
    authors: Sequence[str | None],
    stop_words: Sequence[str],
    user_words: Sequence[str],
) -> list[Saying]:
    """In the order of their letters, so that the order of the posts changes no group."""
    written = [NOT_SAID.sub(" ", " ".join(own_parts(post))).strip() for post in posts]
    bodies = Memo(_plain)
    alike: dict[str, list[int]] = {}
    for position, each in enumerate(written):
        alike.setdefault(_NOT_A_LETTER.sub("", bodies[each].lower()), []).append(position)
    # Not `Features`: finding names, of no use within one case, took a sixth of the time.
    tokenizer = extractor(tuple(stop_words), tuple(user_words)).tokenizer
    sayings, could_be_pasted = [], []
    for _, positions in sorted(alike.items()):
        _, wording, plainest = min((len(written[at]), written[at], at) for at in positions)
        text, themes, keywords = _read(bodies[wording], tokenizer)
        if not text.words:
            continue
        voices: set[str | int] = {authors[at] or at for at in positions}
        sayings.append(Saying(text, themes, keywords, plainest, positions, voices))
        could_be_pasted.append(not _is_phrase(sayings[-1], [written[at] for at in positions]))
    return _fold_pasted(sayings, np.flatnonzero(could_be_pasted))


def own_parts(post: Document) -> list[str]:
    """The start of its text and of its title, each up to where it quotes another's post."""
    return [_CHAIN.split(part[: FOLDING.read], 1)[0] for part in (post.text, post.title) if part]


def _plain(written: str) -> str:
    """Without markup or boilerplate, and with #StaySafe as two words."""
    text = without_boilerplate(normalize(strip_markup(written)))
    return " ".join(CAMEL_TAG.sub(lambda tag: HUMP.sub(" ", tag[0]), text).split())


def _read(body: str, tokenizer: Tokenizer) -> tuple[Text, list[str], list[str]]:
    """Its text, its themes and its keywords."""
    pieces = map(tokenizer.words.__getitem__, tokenizer.cut(body.lower()))
    words = [word for word in pieces if word and not word[0].isdigit()]
    themes = themes_of(body)
    phrases = set(set_phrases(body, themes)) - tokenizer.own_stop_words
    apart = {word for word in words if not any(word in each for each in phrases)}
    keywords = (phrases | apart) - word_list("reactions.vague")
    return Text("", body, words, 0, []), themes, sorted(keywords or apart)


def _is_phrase(saying: Saying, as_written: list[str]) -> bool:
    """Whether many people could each have thought of it."""
    body = saying.text.body
    length = len(_HAN.findall(body)) + FOLDING.word_length * len(_SPACED_WORD.findall(body))
    longest = FOLDING.longest_stock_phrase if saying.themes else FOLDING.longest_phrase
    signs = count_advert_words(body) + all(map(_CONTACT.search, as_written))
    return length <= longest * (1 - FOLDING.advert_doubt * signs)


def _fold_pasted(sayings: list[Saying], suspects: Ints) -> list[Saying]:
    """Of each family of suspects that vary one text, one is kept, with one voice."""
    kept = dict(enumerate(sayings))
    families = _families([sayings[at].text.words for at in suspects])
    members: dict[int, list[int]] = {}
    for at, family in zip(suspects.tolist(), families.tolist(), strict=True):
        members.setdefault(family, []).append(at)
    for family in members.values():
        copies = [kept.pop(at) for at in family]
        first = min(copies, key=lambda each: len(each.text.body))
        is_pasted = len(set().union(*(each.voices for each in copies))) > 1
        voices: set[str | int] = {first.position} if is_pasted else first.voices
        positions = [at for each in copies for at in each.positions]
        kept[family[0]] = replace(first, positions=positions, voices=voices, is_pasted=is_pasted)
    return [kept[at] for at in sorted(kept)]


def _families(words: list[list[str]]) -> Ints:
    """A number for each text, shared by those that have nearly the same words."""
    families = np.arange(len(words))
    if len(words) < 2:
        return families
    vectors = unit_rows(Vocabulary.learn(words).counts(words).sign())
    rows = families
    # A text's few nearest may all be of one variant, so the families are compared again.
    while len(rows) > 1:
        near = nearest_neighbors(vectors[rows], FOLDING.copies_compared)
        _, parts = connected_components(near >= FOLDING.copy_similarity, directed=False)
        _, firsts, sizes = np.unique(parts, return_index=True, return_counts=True)
        renamed = np.arange(len(words))
        renamed[rows] = rows[firsts][parts]
        families, rows = renamed[families], rows[firsts[sizes > 1]]
    return families
