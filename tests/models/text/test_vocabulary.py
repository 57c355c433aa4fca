"""Numbering terms, and the arrays made of them."""

from casetrace_models.text.vocabulary import PADDING, Vocabulary

TEXTS = [["fog", "ferry", "ferry"], ["ferry", "hull", "fog"]]


def test_the_commonest_terms_come_first_and_rare_ones_are_cut():
    assert Vocabulary.learn(TEXTS).terms == ["ferry", "fog", "hull"]
    assert Vocabulary.learn(TEXTS, min_count=2).terms == ["ferry", "fog"]
    assert Vocabulary.learn(TEXTS, max_size=1).terms == ["ferry"]


def test_a_cut_that_would_leave_nothing_is_not_made():
    assert Vocabulary.learn(TEXTS, min_count=9).terms == ["ferry", "fog", "hull"]


def test_counts_pass_over_unknown_terms():
    counts = Vocabulary(["ferry", "fog"]).counts([*TEXTS, ["quokka"], []])
    assert counts.toarray().tolist() == [[2, 1], [1, 1], [0, 0], [0, 0]]


def test_sequences_hold_the_first_known_terms_padded_at_the_end():
    texts = [["hull", "fog", "ferry", "fog"], [], ["ferry"]]
    sequences = Vocabulary(["ferry", "fog"]).sequences(texts, 2)
    assert sequences.tolist() == [[1, 0], [PADDING, PADDING], [0, PADDING]]
