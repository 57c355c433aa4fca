"""The one weighting of terms and marks, and how far dates are trusted."""

import math
import struct
import zlib
from dataclasses import replace

import numpy as np
import pytest
from scipy.linalg import block_diag
from scipy.sparse import csr_array

from casetrace_models import ALONE, TermWeights
from casetrace_models.features.signature import MARK_KEYS, NO_DAY, TERM_KEYS, SignatureTable
from casetrace_models.features.weights import (
    WEIGHTING,
    closeness,
    date_trust,
    mark_weights,
    rarity,
    term_weights,
)
from tests.support.reading import signature


def support_by_hand(matrix, companions, assumed):
    """The definition, a term and a document at a time."""
    supports = []
    for column in matrix.T:
        found = 0
        for weight, links in zip(column, companions**2, strict=True):
            doubt = WEIGHTING.link_doubt
            found += weight * (links[column > 0].sum() + assumed * doubt) / (links.sum() + doubt)
        count = np.count_nonzero(column)
        measured = max(found / column.sum() - count / (len(matrix) + WEIGHTING.background), 0)
        supports.append((measured * (count - 1) + assumed) / count + WEIGHTING.least_support)
    return np.array(supports)


class TestSupport:
    def test_it_is_what_a_loop_over_documents_gives(self, monkeypatch):
        monkeypatch.setattr("casetrace_models.features.weights._BLOCK", 5)
        random = np.random.default_rng(0)
        matrix = random.random((12, 9)) * (random.random((12, 9)) < 0.4)
        companions = random.random((12, 12)) * (random.random((12, 12)) < 0.3) * (1 - np.eye(12))
        sparse = csr_array(matrix), csr_array(companions)
        idf = np.log((12 + WEIGHTING.background) / (np.count_nonzero(matrix, axis=0) + 0.5))
        of_terms = support_by_hand(matrix, companions, WEIGHTING.term_support) * np.sqrt(idf)
        of_marks = support_by_hand(matrix, companions, WEIGHTING.mark_support)
        np.testing.assert_allclose(term_weights(*sparse), of_terms, rtol=1e-5)
        np.testing.assert_allclose(mark_weights(*sparse), of_marks, rtol=1e-5)

    def test_a_term_that_companions_repeat_outweighs_one_as_common_that_they_do_not(self):
        # Texts 0 and 1 are companions, as are 2 and 3. Each term is in two texts.
        present = csr_array([[1.0, 1], [1, 0], [0, 1], [0, 0]])
        pairs = csr_array(block_diag(*[0.9 * (1 - np.eye(2))] * 2))
        repeated, scattered = term_weights(present, pairs)
        assert repeated > 2 * scattered

    def test_a_term_in_every_document_still_weighs_something(self):
        assert 0 < rarity(np.array([1000]), 1000) < rarity(np.array([1]), 1000)


class TestLearned:
    @pytest.fixture
    def cases(self):
        return [
            [signature(f"{name} fire {name}{n}", [f"0{name}"], day) for n in range(4)]
            for name, day in (("aa", 100), ("bb", 400), ("cc", 900))
        ]

    def test_it_counts_the_holders_and_what_only_one_has_stays_unknown(self, cases):
        weights = TermWeights.learn(cases)
        keys = np.array([TERM_KEYS[term] for term in ("fire", "aa", "aa0", "never")])
        assert weights.n_documents == 12
        assert weights.holders(keys).tolist() == [12, 4, 1, 1]
        assert weights.of_terms(keys)[2:].tolist() == [1, 1]
        known, unknown = weights.of_marks(np.array([MARK_KEYS["0aa"], MARK_KEYS["0never"]]))
        assert known > unknown == pytest.approx(WEIGHTING.mark_support + WEIGHTING.least_support)

    def test_copies_and_silent_documents_teach_nothing(self, cases):
        padded = [[*case, case[0], signature({})] for case in cases]
        assert TermWeights.learn(padded).to_bytes() == TermWeights.learn(cases).to_bytes()

    def test_a_table_s_rows_may_come_in_any_order_and_some_may_have_no_case(self, cases):
        rows = [each for column in zip(*cases, strict=True) for each in column]
        table = SignatureTable.of([signature("aa bb fire"), *rows])
        found = TermWeights.of_table(table, np.array([ALONE, *[0, 4, 7] * 4]))
        assert found.to_bytes() == TermWeights.learn(cases).to_bytes()

    def test_the_stored_form_has_all_of_it_and_no_word(self, cases):
        weights = TermWeights.learn(cases)
        again, keys = TermWeights.from_bytes(weights.to_bytes()), np.array([TERM_KEYS["aa"]])
        assert (again.n_documents, again.date_trust) == (12, weights.date_trust)
        assert (again.of_terms(keys), again.holders(keys)) == (weights.of_terms(keys), 4)
        assert b"fire" not in weights.to_bytes()

    def test_the_form_that_0_1_stored_opens(self):
        weights = TermWeights.from_bytes(struct.pack("<If", zlib.crc32(b"fire"), 0.75))
        assert weights.vector(signature("fire aa")) == pytest.approx({"aa": 0.8, "fire": 0.6})
        assert weights.date_trust == 0

    def test_a_vector_keeps_its_heaviest_terms_at_the_weights_that_they_had_among_all(self):
        weights = TermWeights({}, weighting=replace(WEIGHTING, terms=2))
        vector = weights.vector(signature({"aa": 3, "bb": 12, "cc": 4}))
        assert list(vector.items()) == [
            ("bb", pytest.approx(12 / 13)),
            ("cc", pytest.approx(4 / 13)),
        ]

    def test_similarity_is_the_cosine(self):
        similarity = TermWeights({}).similarity(signature("aa bb"), signature("bb cc dd"))
        assert similarity == pytest.approx(1 / math.sqrt(6))


class TestDateTrust:
    """Forty cases of five reports. Each case lies within two days, a month from the next."""

    COMPANIONS = csr_array(block_diag(*[1 - np.eye(5)] * 40))
    DAYS = 738_000 + np.arange(200) // 5 * 30 + np.arange(200) % 2

    def test_closeness_halves_at_its_scale(self):
        np.testing.assert_allclose(closeness(np.array([0, 2, -2, 6])), [1, 0.5, 0.5, 0.25])
        assert closeness(np.array(30), 30) == 0.5

    def test_right_dates_are_trusted_even_if_half_are_missing(self):
        some = np.where(np.arange(200) % 5 < 2, NO_DAY, self.DAYS)
        assert date_trust(self.DAYS, self.COMPANIONS) == date_trust(some, self.COMPANIONS) == 1

    def test_the_day_of_the_crawl_is_not(self):
        assert date_trust(np.full(200, 738_000), self.COMPANIONS) == pytest.approx(0)

    def test_shuffled_dates_hardly_are(self):
        shuffled = np.random.default_rng(0).permutation(self.DAYS)
        assert date_trust(shuffled, self.COMPANIONS) < 0.15

    @pytest.mark.parametrize("n_dated", [0, 1])
    def test_without_dated_companions_nothing_is_known(self, n_dated):
        days = np.where(np.arange(200) < n_dated, self.DAYS, NO_DAY)
        assert date_trust(days, self.COMPANIONS) == 0.5
