"""Evidence and the score. Nothing here depends on an input's name or a coefficient's value."""

from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np
import pytest

from casetrace_models import CaseIndex, Document, Profile, Signature, TermWeights
from casetrace_models.cases.evidence import Context, Evidence
from casetrace_models.cases.score import fitted_score, weighted_sum
from casetrace_models.features.marks import Kind
from tests.support.reading import graph_of, signature, weighted

CONTEXT = Context(n_documents=100, date_trust=1)
DAY = 738_000


def report(day=None, **marks):
    """Such as `report(place="aa bb")`. All reports have the same words."""
    listed = [f"{Kind[kind.upper()]:d}{each}" for kind in marks for each in marks[kind].split()]
    return signature("plant blast", listed, None if day is None else DAY + day)


def between(one, other, context=CONTEXT):
    groups = weighted(*one, *other).groups(np.repeat([0, 1], [len(one), len(other)]))
    return Evidence(groups, np.array([0]), np.array([1]), context)


def conflicts(one, other):
    return {name for name, found in between(one, other).conflicts.items() if found[0]}


def logit(one, other, context=CONTEXT):
    return fitted_score().logits(between(one, other, context))[0]


class TestConflicts:
    @pytest.mark.parametrize(
        ("one", "other", "expected"),
        [
            ({"place": "盘锦"}, {"place": "聊城"}, {"place"}),
            ({"place": "盘锦"}, {"place": "盘锦 盘山"}, set()),
            ({"region": "辽宁"}, {"region": "山东"}, {"place"}),
            ({"region": "辽宁", "place": "朝阳"}, {"region": "北京", "place": "朝阳"}, set()),
            ({"person": "李某"}, {"person": "王某"}, {"person"}),
            ({"person": "李某"}, {"person": "李某 王某 张某"}, set()),
            ({"person": "李某"}, {"place": "盘锦"}, set()),
            ({"day": 0}, {"day": 29}, set()),
            ({"day": 0}, {"day": 31}, {"time"}),
            ({"day": 0, "place": "盘锦", "person": "李某"}, {}, set()),
        ],
        ids=str,
    )
    def test_of_two_reports(self, one, other, expected):
        one, other = [report(**one)], [report(**other)]
        assert conflicts(one, other) == conflicts(other, one) == expected

    def test_two_cities_conflict_though_both_reports_name_their_province(self):
        one, other = Signature.of(["辽宁盘锦一化工厂爆炸", "辽宁大连一化工厂爆炸"])
        assert conflicts([one], [other]) == {"place"}

    def test_a_stray_mention_does_not_undo_a_conflict(self):
        case = [report(place="盘锦")] * 19 + [report(place="盘锦 聊城")]
        assert conflicts([report(place="聊城")], case) == {"place"}

    def test_a_report_near_any_episode_of_a_case_is_not_apart_in_time(self):
        case = [report(day=0)] * 9 + [report(day=700)]
        assert conflicts([report(day=705)], case) == set()
        assert conflicts([report(day=350)], case) == {"time"}

    @pytest.mark.parametrize(("names", "expected"), [("cc", True), ("bb cc", False), ("", False)])
    def test_whether_both_have_names_and_share_none(self, names, expected):
        found = between([report(name="aa bb")], [report(name=names)]).shares_no_name
        assert found.tolist() == [expected]


@pytest.fixture(scope="module")
def pairs(demo_documents):
    """Groups of one to four demo reports with codes, all their pairs, and the context."""
    graph = graph_of(demo_documents[:40])
    codes = np.random.default_rng(0).normal(size=(40, 4))
    groups = graph.texts.with_codes(codes).groups(np.repeat(np.arange(16), [1, 2, 3, 4] * 4))
    return groups, *np.triu_indices(16, 1), graph.context


class TestInputs:
    @pytest.mark.parametrize("is_run", [True, False])
    def test_the_order_of_a_pair_changes_nothing(self, pairs, is_run):
        groups, left, right, context = pairs
        context = context._replace(is_run=is_run)
        forth, back = Evidence(groups, left, right, context), Evidence(groups, right, left, context)
        others = back.inputs()
        for name, values in forth.inputs().items():
            assert np.isfinite(values).all(), name
            np.testing.assert_allclose(values, others[name], atol=1e-5, err_msg=name)
        np.testing.assert_equal(forth.conflicts, back.conflicts)

    def test_no_pair_of_a_batch_affects_another(self, pairs, monkeypatch):
        together = fitted_score().of_pairs(*pairs)
        monkeypatch.setattr("casetrace_models.cases.score._PAIRS_AT_ONCE", 7)
        np.testing.assert_allclose(fitted_score().of_pairs(*pairs), together, atol=1e-5)

    def test_every_fitted_coefficient_has_an_input(self, pairs):
        assert set(fitted_score().same_case) <= set(Evidence(*pairs).inputs())

    def test_an_input_without_a_coefficient_counts_for_nothing(self):
        inputs = {"a": np.array([1.0, 2]), "b": np.array([10.0, 20]), "new": np.array([7.0, 7])}
        assert weighted_sum(inputs, {"b": 0.5, "a": -1, "gone": 9}).tolist() == [4, 8]


class TestScore:
    @pytest.mark.parametrize("kind", ["place", "person", "region", "number"])
    def test_the_same_words_count_for_less_where_marks_conflict(self, kind):
        case = [report(**{kind: "aa"})] * 4
        assert logit([report(**{kind: "aa"})], case) > logit([report(**{kind: "bb"})], case)

    def test_and_for_less_months_apart(self):
        case = [report(day=0)] * 4
        assert logit([report(day=1)], case) > logit([report(day=200)], case)

    def test_dates_count_for_nothing_if_one_side_has_none_or_they_are_not_trusted(self):
        distrust = CONTEXT._replace(date_trust=0)
        undated = logit([report()], [report()])
        assert logit([report(day=0)], [report()]) == pytest.approx(undated)
        for day in (0, 900):
            assert logit([report(day=0)], [report(day=day)], distrust) == pytest.approx(undated)


START = datetime(2023, 1, 15)
BLAST = (
    "辽宁盘锦浩业化工厂发生爆炸，已致2死12失联",
    "盘锦浩业化工爆炸事故现场明火已扑灭",
    "盘锦化工厂爆炸：浩业化工负责人赵某军被控制",
    "辽宁盘锦浩业化工爆炸事故致13人死亡",
    "国务院挂牌督办盘锦浩业化工爆炸事故",
)


def dated(text, days):
    return Document(text=text, published_at=START + timedelta(days))


@pytest.fixture(scope="module")
def index(demo_documents, demo_labels):
    """The blast is case 0, among the demo's cases."""
    cases = {"": Signature.of(map(dated, BLAST, range(5)))}
    for each, label in zip(Signature.of(demo_documents), demo_labels, strict=True):
        cases.setdefault(label, []).append(each)
    weights = TermWeights.learn(cases.values())
    index = CaseIndex(weights)
    for key, case in enumerate(cases.values()):
        index.put_case(key, Profile.of(case, weights))
    return index


class TestArrivals:
    def test_a_blast_elsewhere_half_a_year_later_is_refused_and_told_why(self, index):
        [other] = Signature.of([dated("山东聊城一化工厂发生爆炸，已致5死1失联", 180)])
        assert index.place(other) == (None, 0, 0)
        assert index.conflicts(other, 0) == ["place", "time"]
        assert index.conflicts(other, 999) == []

    def test_a_verdict_finds_its_case_years_later_or_with_no_date(self, index):
        [verdict] = Signature.of([dated("盘锦浩业化工爆炸案宣判，赵某军获刑七年", 900)])
        found = index.place_all([verdict, replace(verdict, day=None)])
        assert [each.case for each in found] == [0, 0]

    def test_a_batch_is_placed_as_its_reports_would_be_singly(
        self, index, demo_documents, monkeypatch
    ):
        monkeypatch.setattr("casetrace_models.cases.placer._AT_ONCE", 4)
        arrivals = Signature.of([*(each.text[:40] for each in demo_documents[::12]), "😀"])
        singly = [pytest.approx(index.place(each)) for each in arrivals]
        assert index.place_all(arrivals) == singly


def test_a_huge_corpus_asks_no_more_of_a_match_than_a_large_one():
    one, other = [signature("plant blast night")], [signature("plant blast inquiry fine")]
    small, large, huge = (
        logit(one, other, Context(n_documents, date_trust=0, is_run=True))
        for n_documents in (1000, 25_000, 10_000_000)
    )
    assert small != large == huge
