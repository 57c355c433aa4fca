"""The text code on arbitrary Unicode and markup."""

import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from casetrace_models import (
    CaseIndex,
    Document,
    Element,
    Features,
    Lexicon,
    Profile,
    Signature,
    TermWeights,
    fold,
    headline,
    plain_text,
)
from casetrace_models.matcher.params import MatcherParams
from casetrace_models.matcher.reading import read
from casetrace_models.text import cleaning

PIECES = [
    *("<p>", "</p>", "<a href='", "<script>", "</script>", "<!--", "&", "&#", "&#x", "&amp;", ";"),
    *(
        "http://",
        "//@",
        "#",
        "[",
        "]",
        "【",
        "】",
        "《",
        "|",
        "_",
        "。",
        " ",
        "\n",
        "0",
        "1",
        "9",
        "٣",
        "²",
    ),
    *(
        "火灾",
        "王某",
        "先生",
        "北京市",
        "公司",
        "月",
        "日",
        "人",
        "Mr. ",
        "Ferry",
        "İ",
        "ß",
        "ﬃ",
        "ﷺ",
    ),
    *("\u0301", "\u0316", "\uff9e", "\u200b", "\u1100", "\x00", "\ud800", "\U0010ffff"),
]
piece = st.sampled_from(PIECES) | st.characters(exclude_categories=())
repeated = st.builds(
    lambda text, count: text * count, piece, st.sampled_from([1, 1, 1, 2, 40, 4400])
)
texts = st.lists(repeated, max_size=8).map("".join)
documents = st.builds(
    Document,
    title=texts,
    text=texts,
    elements=st.lists(
        st.builds(Element, piece, st.sampled_from(["person", "place"])), max_size=2
    ).map(tuple),
)


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(st.lists(documents, min_size=1, max_size=3))
def test_any_document_can_be_read_stored_placed_and_named(documents):
    features = Features.of(documents)
    assert [Features.from_bytes(each.to_bytes()) for each in features] == features
    signatures = Signature.of_features(features, Lexicon.learn(features))
    weights = TermWeights.learn([signatures])
    index = CaseIndex(weights)
    index.put_case(1, Profile.from_bytes(Profile.of(signatures, weights).to_bytes()))
    assert all(0 <= each.confidence <= 1 for each in index.place_all(signatures))
    for document in documents:
        assert len(headline(document)) <= 200
        assert b"\0" not in plain_text(fold(document.text)).encode()
        read(document.text, MatcherParams())


@pytest.mark.parametrize(
    ("digits", "character"),
    [("1" * 4301, "\ufffd"), ("0" * 4301 + "28779", "火"), ("1114112", "\ufffd"), ("65", "A")],
    ids=["too large", "leading zeros", "just too large", "usual"],
)
def test_a_numeric_reference_may_have_any_length(digits, character):
    assert cleaning.strip_markup(f"a&#{digits};b") == f"a{character}b"
    assert plain_text(f"a&#{digits};b") == f"a{character}b".lower()


@pytest.mark.parametrize("convert", [fold, plain_text, cleaning.without_accents])
def test_no_long_run_of_marks_is_sorted_at_once(convert, monkeypatch):
    """Python takes the square of the run's length for that."""

    def marks_in(text):
        return sum(bool(unicodedata.combining(normalize("NFKD", each)[0])) for each in text)

    def normalize_and_note(form, text):
        sorted_at_once.append(marks_in(text))
        return normalize(form, text)

    normalize, sorted_at_once = unicodedata.normalize, []
    marks = "".join(filter(marks_in, map(chr, range(0x20000))))
    monkeypatch.setattr(unicodedata, "normalize", normalize_and_note)
    convert("я" + marks + "\uff9e\u0316" * 300)
    assert 0 < max(sorted_at_once) <= 100


def test_a_plain_text_holds_the_words_that_were_read_of_it():
    text = "<p>Lac-M&eacute;gantic</p> 倉\u200b庫 1,200"
    [features] = Features.of([text])
    assert len(features.words) >= 2
    assert all(plain_text(word) in plain_text(fold(text)) for word in features.words)
