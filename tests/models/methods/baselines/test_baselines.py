"""What the baselines promise beyond the tests that all methods share."""

import sys

import numpy as np
import pytest
from scipy.sparse import csr_array

from casetrace_models import ALONE, METHODS, ParameterError, load
from casetrace_models.grouping import centers


@pytest.mark.parametrize("as_points", [np.array, csr_array])
@pytest.mark.parametrize("block_cells", [1, 1000])
def test_confidence_compares_the_two_nearest_centres(monkeypatch, as_points, block_cells):
    monkeypatch.setattr(centers, "_BLOCK_CELLS", block_cells)
    points = as_points(np.array([[0.0, 0], [3, 0], [2, 0]]))
    labels, confidence = centers.nearest_centers(points, np.array([[9.0, 9], [0, 0], [4, 0]]))
    assert labels.tolist() == [1, 2, 1]
    assert confidence == pytest.approx([1, 1 - 1 / 9, 0])


def test_how_often_a_word_occurs_in_a_text_does_not_matter(quick_model):
    model = quick_model("kmeans", n_clusters=2).fit(["ferry tanker fog", "fraud court pension"])
    assert model.predict(["ferry " * 50 + "fraud court"]) == model.labels_[1]


def test_a_text_of_only_rare_words_is_left_alone(quick_model):
    common = [
        f"{topic} {word}" for topic in ("ferry", "fraud") for word in ("x1", "x2", "x3", "x4")
    ]
    labels = quick_model("kmeans", n_clusters=2).fit([*common, "quokka"]).labels_.tolist()
    assert labels == [0] * 4 + [1] * 4 + [ALONE] or labels == [1] * 4 + [0] * 4 + [ALONE]


def test_the_cut_is_dropped_when_it_would_empty_most_texts(quick_model):
    texts = ["ferry ferry ferry ferry", "fraud court", "fraud court pension"]
    assert quick_model("kmeans", n_clusters=2).fit(texts).labels_.tolist() == [1, 0, 0]


def test_methods_start_from_the_same_trained_auto_encoder(quick_model, demo_documents):
    ae, idec, other_seed = (
        quick_model(method, n_clusters=11, seed=seed).fit(demo_documents).loss_history_
        for method, seed in [("ae", 0), ("idec", 0), ("ae", 1)]
    )
    assert ae["pretraining"] == idec["pretraining"] != other_seed["pretraining"]
    # Reconstructing nothing costs 1, as each bag of words has length 1.
    assert ae["pretraining"][-1] < ae["pretraining"][0] < 1


def test_the_papers_network_trains(demo_documents):
    steps = {"pretraining_steps": 2, "tuning_steps": 2}
    model = METHODS["sdcn"](preset="paper", n_clusters=3, device="cpu", params=steps)
    assert model.params.widths == (500, 500, 2000, 20)
    assert model.fit(demo_documents[:20]).n_clusters_ == 3


def test_n2d_names_its_extra_but_predicts_without_it(quick_model, monkeypatch, tmp_path):
    texts = ["ferry tanker fog", "fraud court pension"]
    model = quick_model("n2d", n_clusters=2).fit(texts)
    model.save(tmp_path)
    monkeypatch.setitem(sys.modules, "umap", None)
    np.testing.assert_array_equal(load(tmp_path).predict(texts), model.labels_)
    with pytest.raises(ParameterError, match=r"\.\[n2d\]"):
        model.fit(texts)
