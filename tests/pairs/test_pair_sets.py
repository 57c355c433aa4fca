from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.pairs import labelled_pairs
from tests.support.service import name_in, problem

PAIR = {"text_a": "怎么提前还款", "text_b": "可以提前还清吗", "label": 1}


def receipt(created=0, updated=0, unchanged=0):
    return {"created": created, "updated": updated, "unchanged": unchanged}


def test_pairs_come_back_in_order_and_are_counted_by_split_and_label(api):
    pairs = labelled_pairs(train=5, dev=0, test=2)
    pair_set = api.new_pair_set(pairs)
    assert api.read_all(f"{pair_set}/pairs", limit=3) == pairs
    assert api.read_all(f"{pair_set}/pairs", split="test", limit=1) == pairs[5:]
    assert "split" in problem(api.get(f"{pair_set}/pairs?split=all"), 422, "invalid_request")

    body = api.read(pair_set)
    assert body["pair_count"] == 7
    assert body["counts"] == {
        "train": {"total": 5, "label_0": 3, "label_1": 2},
        "dev": {"total": 0, "label_0": 0, "label_1": 0},
        "test": {"total": 2, "label_0": 1, "label_1": 1},
    }
    assert body in api.read_all("/v1/pair-sets")


def test_posting_again_adds_nothing_but_corrects_a_label(api):
    pair_set = api.new_pair_set([PAIR])
    assert api.add_pairs(pair_set, [PAIR | {"split": "train"}]) == receipt(unchanged=1)
    assert api.add_pairs(pair_set, [PAIR | {"label": 0}]) == receipt(updated=1)
    assert api.read_all(f"{pair_set}/pairs") == [PAIR | {"label": 0, "split": "train"}]
    assert api.read(pair_set)["counts"]["train"] == {"total": 1, "label_0": 1, "label_1": 0}

    swapped = PAIR | {"text_a": PAIR["text_b"], "text_b": PAIR["text_a"]}
    assert api.add_pairs(pair_set, [swapped, PAIR | {"split": "test"}]) == receipt(created=2)


def test_repeats_within_a_request_are_kept_as_a_published_set_has_them(api):
    pair_set, pairs = api.new_pair_set(), [PAIR, PAIR, PAIR | {"label": 0}]
    assert api.add_pairs(pair_set, pairs) == receipt(created=3)
    assert api.add_pairs(pair_set, pairs) == receipt(unchanged=3)


def test_a_batch_posted_by_several_clients_at_once_is_stored_once(api):
    pair_set, pairs = api.new_pair_set(), labelled_pairs(train=1500, dev=0, test=0)
    with ThreadPoolExecutor(3) as pool:
        receipts = list(pool.map(api.add_pairs, [pair_set] * 3, [pairs] * 3))
    assert sorted(each["created"] for each in receipts) == [0, 0, 1500]
    assert api.read(pair_set)["pair_count"] == 1500


@pytest.mark.parametrize(
    ("change", "code", "cause"),
    [
        ({"label": 2}, "invalid_request", "label: Give the number 1"),
        ({"label": 0.5}, "invalid_request", "label"),
        ({"label": "1"}, "invalid_request", "label"),
        ({"label": True}, "invalid_request", "label"),
        ({"label": None}, "invalid_request", "label"),
        ({"text_a": ""}, "invalid_request", "text_a: The text is empty"),
        ({"text_b": " \u3000\n"}, "invalid_request", "text_b: The text is empty"),
        ({"text_a": 7}, "invalid_request", "text_a"),
        ({"text_a": "a\0"}, "invalid_request", "NUL"),
        ({"text_a": "\ud800"}, "invalid_request", "surrogate"),
        ({"text_b": "长" * 200_001}, "limit_exceeded", "MAX_TEXT_CHARACTERS"),
        ({"split": "validation"}, "invalid_request", "split"),
        ({"weight": 1}, "invalid_request", "weight: Unknown field"),
    ],
)
def test_a_bad_pair_is_named_and_nothing_is_stored(api, change, code, cause):
    pair_set = api.new_pair_set()
    response = api.send_json(f"{pair_set}/pairs", {"pairs": [PAIR, PAIR | change]})
    detail = problem(response, 422, code)
    assert detail.startswith("pairs[1]")
    assert cause in detail
    assert api.read_all(f"{pair_set}/pairs") == []


def test_a_request_has_a_limit_on_its_pairs(api):
    response = api.post(f"{api.new_pair_set()}/pairs", json={"pairs": [PAIR] * 10_001})
    assert "MAX_REQUEST_PAIRS" in problem(response, 422, "limit_exceeded")


def test_a_name_is_taken_until_its_set_is_deleted(api):
    pair_set = api.new_pair_set([PAIR])
    problem(api.post("/v1/pair-sets", json=api.read(pair_set)), 409, "pair_set_exists")
    problem(api.post("/v1/pair-sets", json={"name": "a/b"}), 422, "invalid_request")

    assert api.delete(pair_set).status_code == 204
    problem(api.get(pair_set), 404, "pair_set_not_found")
    problem(api.post(f"{pair_set}/pairs", json={"pairs": []}), 404, "pair_set_not_found")
    assert api.post("/v1/pair-sets", json={"name": name_in(pair_set)}).status_code == 201
    assert api.read_all(f"{pair_set}/pairs") == []
