"""Terms, their focus, and the search for each text's nearest."""

import numpy as np
import pytest
import torch
from scipy.sparse import csr_array, random_array

from casetrace_models import Document
from casetrace_models.core.arrays import unit_rows
from casetrace_models.graph.focus import echo
from casetrace_models.graph.terms import BACKGROUND_TEXTS, Focus, TermSpace
from casetrace_models.grouping import device_search
from casetrace_models.grouping.neighbors import nearest_neighbors
from tests.reading import corpus_of

CUDA = pytest.param(
    "cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
)


@pytest.fixture
def vectors():
    return unit_rows(random_array((40, 30), density=0.25, format="csr", dtype=np.float32, rng=0))


def keep_highest(similarities, count):
    edge = np.sort(similarities, axis=1)[:, -count, None]
    return np.where(similarities >= edge, similarities, 0)


def read(*documents):
    return corpus_of(documents).texts


class TestTerms:
    def test_only_terms_that_two_texts_share_are_kept(self):
        space = TermSpace.learn(read(Document(text="ferry fog fog"), Document(text="ferry tanker")))
        assert space.words.terms == ["ferry"]

    def test_a_word_weighs_less_the_later_it_comes(self):
        first = Document(title="ferry", text="fog " + "gull " * 60 + "tanker")
        space = TermSpace.learn(read(first, Document(text="ferry fog tanker")))
        weights = space.bags(read(first)).known.toarray()[0]
        by_weight = [space.words.terms[number] for number in np.argsort(-weights)]
        assert by_weight == ["ferry", "fog", "tanker"]

    def test_character_pairs_link_texts_that_share_no_word(self):
        texts = read(Document(text="榆泊镇"), Document(text="榆泊湖"))
        space = TermSpace.learn(texts)
        assert space.pairs.tolist() == [ord("榆") << 16 | ord("泊")]

    def test_unknown_words_shorten_a_vector(self):
        space = TermSpace.learn(read(Document(text="ferry fog"), Document(text="fog ferry")))
        focus = Focus(np.ones(2, np.float32), unknown=0.5)
        plain, diluted = (
            space.bags(read(Document(text=text))).focused(focus).power(2).sum()
            for text in ("ferry fog", "ferry fog quokka xylophone")
        )
        assert diluted < plain == pytest.approx(1)

    def test_a_term_that_neighbors_repeat_has_an_echo(self):
        # Texts 0 and 1 are neighbours, as are 2 and 3. Each term is in two texts.
        present = csr_array([[1.0, 1], [1, 0], [0, 1], [0, 0]])
        pairs = csr_array([[0, 0.5, 0, 0], [0.5, 0, 0, 0], [0, 0, 0, 0.5], [0, 0, 0.5, 0]])
        np.testing.assert_allclose(echo(present, pairs), [1 - 2 / (4 + BACKGROUND_TEXTS), 0])


class TestSearch:
    @pytest.mark.parametrize("device", ["cpu", CUDA])
    def test_it_finds_what_comparing_all_pairs_finds(self, vectors, device):
        similarities = (vectors @ vectors.T).toarray()
        np.fill_diagonal(similarities, 0)
        found = nearest_neighbors(vectors, 3, faintest=0, device=device)
        np.testing.assert_allclose(found.toarray(), keep_highest(similarities, 3), atol=1e-6)

    @pytest.mark.parametrize("device", ["cpu", CUDA])
    @pytest.mark.parametrize("count", [3, 100])
    def test_dense_tiles_find_the_same(self, vectors, device, count, monkeypatch):
        monkeypatch.setattr(device_search, "_TILE_CELLS", 7 * 40)
        found = device_search.search_on(device, vectors[:30], vectors.T.tocsr(), count)
        expected = keep_highest((vectors[:30] @ vectors.T).toarray(), min(count, 40))
        np.testing.assert_allclose(found.toarray(), expected, atol=1e-6)
        assert found.data.all()

    def test_a_common_term_leads_only_to_the_texts_that_it_weighs_most_in(self):
        found = nearest_neighbors(csr_array([[0.9], [0.8], [0.5], [0.4]]), 3, texts_per_term=2)
        np.testing.assert_allclose(found.toarray()[3], [0.36, 0.32, 0, 0])

    def test_texts_that_share_nothing_have_no_neighbors(self):
        assert nearest_neighbors(csr_array(np.eye(3, dtype=np.float32)), 2).nnz == 0
