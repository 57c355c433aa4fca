"""`params.encoder`, with a sentence-transformers model made here, so that nothing is downloaded."""

import numpy as np
import pytest
import torch
from sklearn.decomposition import PCA

from casetrace_models import METHODS, ParameterError, load, score
from casetrace_models.networks.sentence_encoder import principal_components

transformers = pytest.importorskip("sentence_transformers")


def fusion(encoder):
    return METHODS["fusion"](device="cpu", params={"encoder": str(encoder), "embedding_steps": 20})


@pytest.fixture
def folder(tmp_path, demo_documents):
    """A model that averages a random vector for each character."""
    from sentence_transformers.sentence_transformer.modules import StaticEmbedding
    from tokenizers import Tokenizer
    from tokenizers.models import BPE

    characters = sorted({character for each in demo_documents for character in each.text})
    tokenizer = Tokenizer(BPE({character: i for i, character in enumerate(characters)}, []))
    torch.manual_seed(0)
    model = transformers.SentenceTransformer(modules=[StaticEmbedding(tokenizer, embedding_dim=64)])
    model.save(str(tmp_path / "encoder"), create_model_card=False)
    return tmp_path / "encoder"


def test_it_is_one_more_view_and_a_saved_model_does_without_it(
    folder, demo_documents, demo_labels, tmp_path
):
    model = fusion(folder).fit(demo_documents)
    assert "encoder" in model.stage_seconds_
    assert score(demo_labels, model.labels_)["bcubed"] > 0.75
    assert not np.array_equal(model.confidence_, fusion("").fit(demo_documents).confidence_)
    model.save(tmp_path / "model")
    folder.rename(tmp_path / "gone")
    assert (load(tmp_path / "model").predict(demo_documents) == model.predict(demo_documents)).all()


def test_a_folder_without_a_model_is_named(tmp_path, demo_documents):
    with pytest.raises(ParameterError, match=f"encoder '{tmp_path}' cannot be loaded"):
        fusion(tmp_path).fit(demo_documents)


def test_its_vectors_are_reduced_as_by_pca():
    vectors = np.random.default_rng(0).normal(size=(30, 5)) * [5, 4, 3, 2, 1] + 7
    found = principal_components(torch.tensor(vectors), 2)
    np.testing.assert_allclose(found.abs(), abs(PCA(2).fit_transform(vectors)), atol=1e-8)
