"""Signatures: their weights, their table and their stored forms."""

import math
from datetime import UTC, date, datetime, timedelta, timezone

import numpy as np
import pytest

from casetrace_models import DataError, Document, Element, Signature
from casetrace_models.features.marks import Kind
from casetrace_models.features.signature import NO_DAY, PAIR_MARK, SignatureTable
from tests.support.reading import texts_of

BLAST = Document(text="辽宁盘锦化工厂爆炸致13死", published_at=datetime(2023, 1, 15, tzinfo=UTC))


def sign(document):
    return Signature.of([document])[0]


def test_a_word_weighs_less_the_later_it_comes():
    terms = sign(Document(title="ferry", text="reef " + "gull " * 59 + "tanker")).terms
    # Positions weigh 3, 1 and 1 / (1 + 60 / 30), and each such w becomes w / (w + 4).
    expected = np.array([3 / 7, 1 / 5, 1 / 13])
    found = np.array([terms[word] for word in ("ferry", "reef", "tanker")])
    np.testing.assert_allclose(found / found[0], expected / expected[0], rtol=0.02)


def test_words_and_character_pairs_share_a_length_of_one():
    terms = sign(BLAST).terms
    pairs = [weight for term, weight in terms.items() if term.startswith(PAIR_MARK)]
    assert math.hypot(*pairs) ** 2 == pytest.approx(0.3, abs=0.005)
    assert math.hypot(*terms.values()) == pytest.approx(1, abs=0.005)


def test_a_name_outweighs_a_rare_word_and_that_a_common_one():
    named = Element("zorbulax", "person")
    terms = sign(Document(title="police quokka zorbulax", elements=(named,))).terms
    assert terms["zorbulax"] > terms["quokka"] > terms["police"]


def test_one_moment_is_one_day_in_any_zone():
    moment = datetime(2023, 1, 15, 23, tzinfo=UTC)
    times = [moment, moment.astimezone(timezone(timedelta(hours=8))), moment.replace(tzinfo=None)]
    days = {sign(Document(text="ferry", published_at=time)).day for time in times}
    assert days == {date(2023, 1, 15).toordinal()}
    assert sign("ferry").day is None


@pytest.mark.parametrize(("time", "hours"), [(datetime.min, 8), (datetime.max, -8)])
def test_a_date_at_the_end_of_the_calendar_is_read(time, hours):
    time = time.replace(tzinfo=timezone(timedelta(hours=hours)))
    assert sign(Document(text="ferry", published_at=time)).day == time.toordinal()


def test_a_date_must_be_a_datetime():
    with pytest.raises(DataError, match="published_at of document 0 is '2023-01-15'"):
        sign(Document(text="ferry", published_at="2023-01-15"))


def test_the_stored_form_keeps_the_marks_the_day_and_the_length():
    signature = sign(BLAST)
    assert all([signature.marks, signature.region, signature.day])
    assert Signature.from_bytes(signature.to_bytes()) == signature


def test_the_form_that_0_1_stored_opens_with_the_marks_of_its_elements():
    stored = '[["盘锦\\n~爆炸",[800,600]],[["盘锦","place"]],"key"]'.encode()
    signature = Signature.from_bytes(stored)
    assert signature.terms == {"盘锦": 0.8, "~爆炸": 0.6}
    assert (signature.elements, signature.copy_key) == ((Element("盘锦", "place"),), "key")
    assert signature.marks == (f"{Kind.NAME:d}盘锦", f"{Kind.PLACE:d}盘锦")
    assert signature.day is None


def test_the_table_of_texts_is_that_of_their_signatures(demo_documents, monkeypatch):
    monkeypatch.setattr("casetrace_models.features.signature._BLOCK", 7)
    texts = texts_of([*demo_documents[::6], "ferry without a date"])
    direct, indirect = SignatureTable.of_texts(texts), SignatureTable.of(Signature.of_texts(texts))
    for one, other in ((direct.terms, indirect.terms), (direct.marks, indirect.marks)):
        np.testing.assert_array_equal(one.keys, other.keys)
        np.testing.assert_array_equal(one.matrix.toarray(), other.matrix.toarray())
    np.testing.assert_array_equal(direct[2:], indirect[2:])
    assert (direct.days == NO_DAY).tolist() == [False] * (len(texts) - 1) + [True]
