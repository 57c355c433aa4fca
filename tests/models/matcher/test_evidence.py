"""A mined matcher tells apart incidents of one type, and any matcher says what it saw."""

import json

import numpy as np
import pytest

from casetrace_models import Element, Matcher, Pair
from casetrace_models.matcher import model, same_case
from casetrace_models.matcher.mining import retold_pairs
from casetrace_models.matcher.params import PRESETS

# No two are of one type, so the type alone tells them apart.
CASES = [
    "内蒙古煤矿坍塌",
    "唐山烧烤店打人",
    "盘锦化工厂爆炸",
    "长沙自建房倒塌",
    "贵阳客车侧翻",
    "青岛货轮沉没",
    "苏州酒店火灾",
    "郑州银行诈骗",
    "张志强醉驾撞人",
    "王建国受贿被查",
]
FRAMES = ["{}最新进展", "警方通报{}", "{}原因查明", "记者直击{}现场", "官方回应{}", "{}事件始末"]
PARAPHRASES = [
    ("内蒙古一露天煤矿发生坍塌", "内蒙古煤矿坍塌事故救援仍在进行"),
    ("唐山一烧烤店发生打人事件", "唐山烧烤店打人案开庭"),
    ("银川烧烤店爆炸致31人死亡", "宁夏银川一烧烤店发生燃气爆炸"),
    ("盘锦化工厂爆炸", "辽宁一化工厂爆炸"),
]
LOOK_ALIKES = [
    ("云南一煤矿发生坍塌事故", "内蒙古一煤矿发生坍塌事故", "place"),
    ("银川烧烤店爆炸", "唐山烧烤店打人", "place"),
    ("李晓明受贿被查最新进展", "王建国受贿被查最新进展", "person"),
]


def mine(matcher):
    titles = [frame.format(case) for case in CASES for frame in FRAMES]
    return matcher.fit_cases(titles, np.repeat(np.arange(len(CASES)), len(FRAMES)).tolist())


@pytest.fixture(scope="module")
def mined(small_matcher):
    return mine(small_matcher())


class TestMinedMatcher:
    @pytest.mark.parametrize(("a", "b", "conflict"), LOOK_ALIKES)
    def test_another_incident_of_the_type_scores_low(self, mined, a, b, conflict):
        (scored,) = mined.compare([(a, b)])
        assert (scored.match, scored.conflicts) == (False, [conflict])
        assert scored.score < 0.4

    @pytest.mark.parametrize("pair", PARAPHRASES)
    def test_a_paraphrase_scores_high(self, mined, pair):
        (scored,) = mined.compare([pair])
        assert (scored.match, scored.conflicts) == (True, [])
        assert scored.score > 0.8

    def test_neither_order_nor_batch_matters(self, mined, monkeypatch):
        pairs = [each[:2] for each in PARAPHRASES + LOOK_ALIKES]
        together = mined.compare(pairs)
        assert [each.score for each in together] == mined.score(pairs).tolist()
        monkeypatch.setattr(model, "_SCORED_AT_ONCE", 1)
        for one, other in zip(together, mined.compare(pair[::-1] for pair in pairs), strict=True):
            assert (one.score, *one[1:]) == (pytest.approx(other.score, abs=1e-5), *other[1:])

    def test_any_text_gets_a_score(self, mined):
        texts = [
            "?",
            "😀",
            "\x00",
            "的",
            "https://example.com/a",
            "İ" * 400,
            "煤矿" * 9000,
            "zebra",
        ]
        for scored, (a, b) in zip(
            mined.compare(pairs := [(a, b) for a in texts for b in texts]), pairs, strict=True
        ):
            assert 0 <= scored.score <= 1
            assert scored.match == (a == b)
        assert mined.compare([]) == []

    def test_a_refitted_score_leaves_a_saved_one_as_it_was(self, mined, tmp_path, monkeypatch):
        mined.save(tmp_path)
        expected = mined.compare(PARAPHRASES)
        monkeypatch.delattr(same_case, "fitted_score")
        assert Matcher.load(tmp_path).compare(PARAPHRASES) == expected

    def test_the_evidence_can_be_left_out(self, small_matcher, tmp_path):
        mine(small_matcher(evidence=False, max_steps=3)).save(tmp_path)
        assert "matcher.same_case" not in json.loads((tmp_path / "model.json").read_text())


class TestExplanations:
    def test_every_matcher_gives_them(self, matcher):
        (scored,) = matcher.compare([("银川烧烤店爆炸", "唐山烧烤店打人")])
        assert (scored.shared, scored.conflicts) == (([], ["烧烤店"]), ["place"])

    def test_a_name_that_only_one_text_was_seen_to_have_is_shared(self, mined):
        (scored,) = mined.compare([("葛荟婕曾曝汪峰是表面夫妻", "汪峰章子怡官宣离婚")])
        assert Element("汪峰", "person") in scored.shared.elements
        assert not scored.conflicts


def test_a_match_is_retold_with_the_places_of_other_cases():
    pairs = [Pair(f"{city}仓库起火", f"{city}火灾扑灭", 1) for city in ("唐山", "银川", "长沙")]
    nameless = [Pair("仓库起火", "火灾扑灭", 1), Pair("唐山仓库起火", "银川火灾扑灭", 0)]
    retold = retold_pairs(pairs + nameless, PRESETS["default"], seed=0)
    assert [(a, label) for a, _, label in retold] == [(a, 0) for a, _, _ in pairs]
    for a, b, _ in retold:
        assert b[:2] in {"唐山", "银川", "长沙"} - {a[:2]}
        assert b[2:] in ("仓库起火", "火灾扑灭")
