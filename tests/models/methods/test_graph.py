"""`graph` from end to end. It is `fusion` without the network, and quick enough to fit often."""

import json
from dataclasses import replace

import numpy as np
import pytest

from casetrace_models import ALONE, METHODS, load, score

Graph = METHODS["graph"]


@pytest.fixture(scope="module")
def undated(demo_documents):
    return Graph().fit([replace(each, published_at=None) for each in demo_documents])


@pytest.mark.parametrize("fault", ["of the crawl", "shuffled", "a third shuffled", "half missing"])
def test_faulty_dates_do_no_worse_than_none(undated, demo_documents, demo_labels, fault):
    dates = np.array([each.published_at for each in demo_documents])
    shuffled, places = np.random.default_rng(0).permutation(dates), np.arange(len(dates))
    faulty = {
        "of the crawl": dates[0 * places],
        "shuffled": shuffled,
        "a third shuffled": np.where(places % 3, dates, shuffled),
        "half missing": np.where(places % 2, dates, None),
    }[fault]
    dated = zip(demo_documents, faulty, strict=True)
    labels = Graph().fit_predict([replace(each, published_at=date) for each, date in dated])
    without = score(demo_labels, undated.labels_)["bcubed"]
    assert score(demo_labels, labels)["bcubed"] > without - 0.03  # about two reports


def test_each_step_of_granularity_gives_as_many_groups_or_more(demo_documents):
    models = (Graph(granularity=each).fit(demo_documents) for each in np.linspace(0, 1, 5))
    groups = [model.n_clusters_ + np.sum(model.labels_ == ALONE) for model in models]
    assert groups == sorted(groups)
    assert groups[0] < groups[-1]


@pytest.mark.parametrize("n_clusters", [1, 3, 40])
def test_any_number_of_clusters_is_met_exactly(demo_documents, n_clusters):
    labels = Graph(n_clusters=n_clusters).fit_predict(demo_documents)
    assert set(labels.tolist()) - {ALONE} == set(range(n_clusters))


def test_a_small_case_stays_apart_from_one_that_fills_the_corpus():
    words = [
        "rescue",
        "fog",
        "reef",
        "captain",
        "lifeboat",
        "passengers",
        "inquiry",
        "radar",
        "salvage",
        "harbour",
    ]
    large = [f"Seagull ferry aground at Corvale: {a} {b}" for a in words for b in words if a < b]
    small = [f"Brandowen pension fraud trial: {each}" for each in ("inquiry", "jury", "verdict")]
    labels = Graph().fit_predict([*large, *small, "Alpacas escape from a farm"])
    assert labels.tolist() == [0] * 45 + [1] * 3 + [ALONE]


@pytest.mark.parametrize(
    ("table", "name", "value"),
    [("placing", "least_logit", 1e3), ("weighting", "terms", 1), ("score", "same_case", {})],
)
def test_a_saved_model_predicts_by_the_numbers_that_were_saved_with_it(
    undated, demo_documents, tmp_path, table, name, value
):
    undated.save(tmp_path)
    values = json.loads((tmp_path / "model.json").read_text())
    values[table][name] = value
    (tmp_path / "model.json").write_text(json.dumps(values))
    assert (load(tmp_path).predict(demo_documents) != undated.predict(demo_documents)).any()


def test_a_saved_model_holds_no_word_of_its_documents(tmp_path):
    Graph().fit(["zorbulax ferry aground", "zorbulax ferry rescue"]).save(tmp_path)
    assert [b"zorbulax" in path.read_bytes() for path in tmp_path.iterdir()] == [False, False]
