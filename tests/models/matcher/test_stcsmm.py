"""What `stcsmm` promises beyond the tests that all methods share."""

import shutil

import numpy as np
import pytest

from casetrace_models import METHODS, DataError, ParameterError, load, score
from casetrace_models.matcher import learned_kmeans
from tests.models.matcher.conftest import FRAMES, TOPICS

TEXTS = [frame.format(word) for topic in TOPICS for word in topic for frame in FRAMES]
TRUTH = np.repeat(np.arange(len(TOPICS)), len(TEXTS) // len(TOPICS)).tolist()


def stcsmm(folder, **params):
    return METHODS["stcsmm"](n_clusters=len(TOPICS), params={"matcher": str(folder), **params})


@pytest.mark.parametrize("distance", ["learned", "cosine"])
def test_it_groups_what_shares_no_word_and_outlives_its_matcher(matcher, distance, tmp_path):
    matcher.save(tmp_path / "matcher")
    model = stcsmm(tmp_path / "matcher", distance=distance).fit(TEXTS)
    by_words = METHODS["tfidf"](n_clusters=len(TOPICS)).fit(TEXTS)
    # Nothing in the paper's loss trains the cosine of the encoder's vectors.
    least = 0.9 if matcher.preset == "default" else {"learned": 0.7, "cosine": 0.5}[distance]
    assert score(TRUTH, model.labels_)["ari"] > least > 0.4 > score(TRUTH, by_words.labels_)["ari"]
    shutil.rmtree(tmp_path / "matcher")
    model.save(tmp_path / "model")
    np.testing.assert_array_equal(load(tmp_path / "model").predict(TEXTS), model.labels_)


def test_a_text_goes_to_the_centre_that_the_matcher_scores_highest(matcher, monkeypatch):
    texts, centers = TEXTS[1::5], ["查还钱", "查上限", "查费率", "查口令"]
    monkeypatch.setattr(learned_kmeans, "_BLOCK_CELLS", 20)
    model = matcher._model
    found, _ = learned_kmeans.assign(model, model.encode(texts), model.encode(centers))
    scores = matcher.score([(text, center) for text in texts for center in centers])
    assert found.labels.tolist() == scores.reshape(len(texts), -1).argmax(axis=1).tolist()


def test_it_needs_a_matcher(tmp_path):
    with pytest.raises(ParameterError, match=r"params\.matcher"):
        METHODS["stcsmm"](n_clusters=2)
    with pytest.raises(DataError, match="not a readable saved model"):
        stcsmm(tmp_path / "missing").fit(TEXTS)
