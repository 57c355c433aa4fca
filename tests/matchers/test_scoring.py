import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from casetrace.core.settings import Settings
from casetrace.matchers.scoring import Scorer
from casetrace_models import Matcher
from tests.support.pairs import CASES
from tests.support.service import name_in, problem

SAME = (f"{CASES[0]} 警方通报", f"{CASES[0]} 最新进展")
DIFFERENT = (f"{CASES[0]} 警方通报", f"{CASES[1]} 最新进展")

pytestmark = pytest.mark.one_database


def test_scores_follow_the_threshold_whatever_the_order_or_the_batch(api, trained_matcher):
    threshold = api.read(trained_matcher)["threshold"]
    same, different, swapped = api.score(trained_matcher, SAME, DIFFERENT, DIFFERENT[::-1])
    assert (same["match"], different["match"]) == (True, False)
    assert 0 <= different["score"] < threshold <= same["score"] <= 1
    for again in (swapped, *api.score(trained_matcher, DIFFERENT)):
        assert again["score"] == pytest.approx(different["score"], abs=1e-5)
    assert api.score(trained_matcher) == []


def test_a_scored_pair_says_what_is_shared_and_what_conflicts(api, trained_matcher):
    real = "内蒙古一煤矿发生坍塌"
    same, other = api.score(trained_matcher, (real, "内蒙古煤矿救援"), (real, "云南一煤矿坍塌"))
    assert same["shared"]["elements"] == [{"text": "内蒙古", "type": "place"}]
    assert (same["conflicts"], other["conflicts"]) == ([], ["place"])
    assert other["shared"] == {"elements": [], "words": ["坍塌", "煤矿"]}


def test_awkward_texts_get_a_score(api, trained_matcher):
    texts = ["火", "?", "🙂", "饕餮魑魅", "zyxwv qjkx", "仓库火灾，" * 40_000]
    items = api.score(trained_matcher, *((text, SAME[0]) for text in texts))
    assert [0 <= item["score"] <= 1 for item in items] == [True] * len(texts)
    assert all(
        item["match"] for item in api.score(trained_matcher, *zip(texts, texts, strict=True))
    )
    unknown = api.score(trained_matcher, ("饕餮魑魅", "耄耋龃龉"), ("zyxwv qjkx", "blorf mungle"))
    assert [item["match"] for item in unknown] == [False, False]


@pytest.mark.parametrize(
    ("pairs", "code", "cause"),
    [
        ([SAME, ("火灾", " ")], "invalid_request", "pairs[1]: text_b: The text is empty"),
        ([("火灾", None)], "invalid_request", "pairs[0]: text_b"),
        ([("\ud800", "火灾")], "invalid_request", "surrogate"),
        ([("长" * 200_001, "火灾")], "limit_exceeded", "MAX_TEXT_CHARACTERS"),
        ([SAME] * 10_001, "limit_exceeded", "MAX_REQUEST_PAIRS"),
    ],
)
def test_bad_pairs_are_refused(api, trained_matcher, pairs, code, cause):
    assert cause in problem(api.try_scoring(trained_matcher, *pairs), 422, code)


def test_a_loaded_model_is_not_served_once_its_matcher_is_deleted_or_replaced(
    api, shared_site, trained_matcher, spare_matcher
):
    files = shared_site.files_of(shared_site.job_of(spare_matcher))
    assert api.score(spare_matcher, SAME)[0]["match"]
    assert api.delete(spare_matcher).status_code == 204
    assert not files.exists()
    problem(api.try_scoring(spare_matcher, SAME), 404, "matcher_not_found")

    # Its successor is damaged, so a score could only come from the old model.
    shared_site.copy_matcher(trained_matcher, name_in(spare_matcher))
    files = shared_site.files_of(shared_site.job_of(spare_matcher))
    next(files.rglob("*.safetensors")).write_bytes(b"damaged")
    detail = problem(api.try_scoring(spare_matcher, SAME), 500, "matcher_damaged")
    assert name_in(spare_matcher) in detail
    assert str(shared_site.data_dir) not in detail

    shutil.rmtree(files)
    run = {"method": "stcsmm", "n_clusters": 1, "params": {"matcher": name_in(spare_matcher)}}
    corpus = api.new_corpus([{"text": SAME[0]}])
    problem(api.post(f"{corpus}/runs", json=run), 500, "matcher_damaged")
    assert api.read_all(f"{corpus}/runs") == []


def test_a_model_is_loaded_once_and_makes_way_for_others(
    monkeypatch, shared_site, trained_matcher, spare_matcher
):
    loaded, load, second_load = [], Matcher.load, threading.Event()

    def slow_load(folder):
        loaded.append(folder)
        if len(loaded) > 1:
            second_load.set()
        second_load.wait(0.5)  # time for the other requests to arrive
        return load(folder)

    monkeypatch.setattr(Matcher, "load", slow_load)
    settings = Settings(data_dir=shared_site.data_dir, cached_matchers=1)
    scorer = Scorer(settings, shared_site.database())

    def score(matcher):
        return scorer.score(name_in(matcher), [{"text_a": SAME[0], "text_b": SAME[1]}])

    with ThreadPoolExecutor(4) as pool:
        assert all(each.items[0].match for each in pool.map(score, [trained_matcher] * 4))
    assert len(loaded) == 1
    for matcher in (spare_matcher, spare_matcher, trained_matcher):
        score(matcher)
    assert len(loaded) == 3
