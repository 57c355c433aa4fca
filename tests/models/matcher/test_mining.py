from collections import Counter

import pytest

from casetrace_models import ALONE, DataError, Document, Matcher
from casetrace_models.matcher.mining import mine_pairs

KINDS = ["仓库 火灾 消防", "养老 诈骗 存款", "渡轮 相撞 大雾", "煤矿 透水 救援", "食堂 中毒 学生"]


def corpus(n_cases, size):
    """Each title starts with its case's number; cases 5 apart are of one kind."""
    clusters = [case for case in range(n_cases) for _ in range(size)]
    titles = [f"{case} {KINDS[case % 5]} r{1000 + at}" for at, case in enumerate(clusters)]
    return [Document(title=title) for title in titles], clusters


def case_of(text):
    return int(text.split()[0])


@pytest.fixture(scope="module")
def mined():
    return mine_pairs(*corpus(20, 10), seed=0)


def test_a_pair_matches_if_its_different_reports_are_of_one_cluster(mined):
    for split in mined:
        assert all(a != b and label == (case_of(a) == case_of(b)) for a, b, label in split)
        assert 0.3 < sum(pair.label for pair in split) / len(split) < 0.7


def test_most_non_matches_are_of_a_similar_case(mined):
    alike = Counter(case_of(a) % 5 == case_of(b) % 5 for a, b, label in mined[0] if not label)
    assert alike[True] > alike[False] > 0  # by chance, one in six


def test_dev_asks_about_new_reports_and_about_new_cases(mined):
    train, dev = mined
    seen = {text for pair in train for text in pair[:2]}
    assert not seen & {pair.text_a for pair in dev}
    assert {case_of(pair.text_a) in set(map(case_of, seen)) for pair in dev} == {True, False}


def test_the_order_of_documents_and_the_clusters_numbers_change_nothing(mined):
    documents, clusters = corpus(20, 10)
    assert mine_pairs(documents[::-1], [50 - case for case in clusters[::-1]], seed=0) == mined


def test_documents_left_alone_are_no_case(mined):
    documents, clusters = corpus(20, 10)
    lone = [Document(text="明日有雨"), Document(text="股市收盘")]
    assert mine_pairs(documents + lone, [*clusters, ALONE, ALONE], seed=0) == mined


def test_two_cases_of_two_reports_will_do(small_matcher):
    documents, clusters = corpus(2, 2)
    matcher = small_matcher().fit_cases(documents, clusters)
    same, other = matcher.score([(documents[0].title, each.title) for each in documents[1:3]])
    assert other < matcher.threshold_ <= same


@pytest.mark.parametrize(
    ("texts", "clusters", "message"),
    [
        (["火灾", "起火", "诈骗"], [0, 0, 1], "needs 2 cases.*there are 1"),
        (["火灾", "起火", "诈骗", "诈骗"], [0, 0, 1, 1], "different reports"),
        (["火灾", "起火"], [0], "2 documents but 1 clusters"),
    ],
)
def test_too_little_to_mine(texts, clusters, message):
    with pytest.raises(DataError, match=message):
        Matcher().fit_cases(texts, clusters)
