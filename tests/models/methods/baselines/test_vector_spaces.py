"""The STCSMM paper's baselines against values worked out another way."""

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.feature_extraction.text import TfidfTransformer

from casetrace_models import METHODS
from casetrace_models.methods.baselines.mean_embedding import positive_information

COUNTS = csr_array(np.random.default_rng(0).poisson(0.8, (30, 12)).astype(np.float32))
TFIDF = TfidfTransformer().fit_transform(COUNTS).toarray()


def vectors(method, **params):
    model = METHODS[method](n_clusters=3, params=params)
    return model._vectors(COUNTS, model._learn(COUNTS))


def test_tfidf():
    assert vectors("tfidf").toarray() == pytest.approx(TFIDF, abs=1e-6)


def test_lsi_keeps_the_leading_directions():
    expected = TFIDF @ np.linalg.svd(TFIDF).Vh[:4].T
    expected /= np.linalg.norm(expected, axis=1, keepdims=True)
    assert np.abs(vectors("lsi", dimensions=4)) == pytest.approx(np.abs(expected), abs=1e-3)


def test_lda_infers_from_its_saved_arrays_what_scikit_learn_does():
    expected = LatentDirichletAllocation(3, max_iter=20, random_state=0).fit(COUNTS)
    assert vectors("lda") == pytest.approx(expected.transform(COUNTS))


def test_positive_mutual_information():
    present = csr_array(np.float32([[1, 1, 0], [1, 1, 0], [1, 0, 1], [0, 0, 1]]))
    assert positive_information(present).toarray()[0, 1:] == pytest.approx([np.log(4 / 3), 0])


def test_mean_embedding_weighs_words_by_idf_or_not():
    by_tf, by_tfidf = (
        METHODS["mean-embedding"](n_clusters=3, params={"weights": name})._learn(COUNTS)
        for name in ("tf", "tfidf")
    )
    idf = TfidfTransformer().fit(COUNTS).idf_
    assert np.linalg.norm(by_tf["word_vectors"], axis=1) == pytest.approx(1)
    assert by_tfidf["word_vectors"] == pytest.approx(by_tf["word_vectors"] * idf[:, None], abs=1e-5)
