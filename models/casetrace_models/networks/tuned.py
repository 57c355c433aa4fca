"""The default preset's network: the paper's stages, started from the neighbour graph."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from scipy.sparse import csr_array, hstack
from torch import Tensor

from casetrace_models.core.arrays import (
    Floats,
    Ints,
    largest_per_row,
    membership,
    row_numbers,
    scale_rows,
    unit_rows,
)
from casetrace_models.core.progress import Progress
from casetrace_models.features.text import Text
from casetrace_models.grouping.centers import nearest_centers
from casetrace_models.grouping.graph import TextGraph
from casetrace_models.networks.attention import LocalEncoder
from casetrace_models.networks.case_graph import CaseGraph, element_names
from casetrace_models.networks.fused import FusionNetwork, Inputs
from casetrace_models.networks.gcn import GlobalEncoder
from casetrace_models.networks.neighbor_loss import Walker
from casetrace_models.networks.objectives import FineTuning, NeighborEmbedding, NeighborPretraining
from casetrace_models.networks.params import FusionParams
from casetrace_models.networks.sentence_encoder import encode_sentences
from casetrace_models.networks.sparse import sparse_product
from casetrace_models.networks.term_vectors import term_vectors
from casetrace_models.networks.topics import Topics
from casetrace_models.networks.training import Objective, train
from casetrace_models.text.vocabulary import Vocabulary

MOST_TERMS = 12_000
EMBEDDING_SCALE = 0.1
EMBEDDING_RATE = 0.01
ATTENTION_PRIOR = 100  # times a term's weight, against the 1 of [CLS] itself
TOPIC_EDGE = 0.1
ELEMENT_EDGE = 0.3
GLOBAL_SHARE = 0.5
ENCODER_SHARE = 0.5
MOST_CENTERS = 2000
_ROUND_STEPS = 20


class TunedNetwork:
    """Trains on construction. `fine_tune` then sharpens the codes around clusters."""

    def __init__(
        self,
        texts: Sequence[Text],
        graph: TextGraph,
        params: FusionParams,
        seed: int,
        device: str,
        progress: Progress,
    ) -> None:
        self._params, self._device, self._progress = params, device, progress
        self._n_texts = len(texts)
        self.topic_words: list[list[str]] = []
        sentences = None
        if params.encoder:
            progress.begin("encoder")
            sentences = encode_sentences(texts, params.encoder, params.width, device, progress)
        topics = self._learn_topics(texts) if params.use_topics else csr_array((len(texts), 0))

        progress.begin("embedding")
        vectors = _strongest_terms(graph.texts.terms.matrix, params.length)
        terms, weights = _as_sequences(vectors)
        links = graph.neighbors.power(2)
        links = csr_array(links + links.T)
        walker = Walker(links, seed)
        local = LocalEncoder(
            term_vectors(vectors, params.width, device) * EMBEDDING_SCALE, params.heads
        )
        embedding = NeighborEmbedding(local, terms, weights, walker, params.dropout)
        self._train(embedding, params.embedding_steps, params.batch_size, EMBEDDING_RATE)

        progress.begin("network")
        others = hstack([topics * TOPIC_EDGE, _element_edges(texts) * ELEMENT_EDGE], format="csr")
        adjacency = CaseGraph.build(links, others).adjacency
        edges = adjacency[: len(texts)]
        # X holds each text's embedding, and nothing for a topic or an element.
        means = torch.nn.functional.normalize(sparse_product(vectors, local.embeddings.detach()))
        smoothed = sparse_product(edges.T.tocsr(), means)
        inputs = Inputs(terms, weights, vectors * 10, topics, edges, smoothed, sentences)
        self._pretraining = NeighborPretraining(self._assemble(local, topics), inputs, walker)
        self._train(self._pretraining, params.network_steps, params.batch_size // 2)

    def codes(self) -> Floats:
        return self._pretraining.network.encode(self._pretraining.inputs).cpu().numpy()

    def fine_tune(self, codes: Floats, labels: Ints) -> tuple[Floats, Ints]:
        """DEC, with a centre for each of the largest clusters: the new codes, and its clusters."""
        members = membership(labels)
        sizes = members.sum(axis=1)
        largest = np.argsort(-sizes, kind="stable")[:MOST_CENTERS]
        centers = scale_rows(members, 1 / sizes.clip(min=1))[largest] @ codes
        objective = FineTuning(self._pretraining, torch.tensor(centers, device=self._device))
        self._train(objective, self._params.dec_steps, self._params.batch_size // 2)
        codes = self.codes()
        nearest = nearest_centers(codes, objective.head.centers.detach().cpu().numpy())
        return codes, largest[nearest.labels]

    def _learn_topics(self, texts: Sequence[Text]) -> csr_array:
        self._progress.begin("topics")
        params = self._params
        leads = (text.words[: params.topic_words] for text in texts)
        words = Vocabulary.learn(leads, min_count=2, max_size=MOST_TERMS)
        n_topics = min(params.topics, math.isqrt(len(texts)))
        topics = Topics.learn(texts, words, n_topics, params, self._device, self._progress)
        self.topic_words = topics.top_words()
        return topics.proportions(texts)

    def _assemble(self, local: LocalEncoder, topics: csr_array) -> FusionNetwork:
        """A network whose code starts as a text's embedding, blended with its neighbours'."""
        params = self._params
        global_ = GlobalEncoder(params.width, 2 * params.width, 2 * params.width)
        global_.start_as_smoothing()
        # At this length a code's dimensions have about the prior's unit variance.
        length = math.sqrt(params.latent_size) / (1 + GLOBAL_SHARE)
        network = FusionNetwork(local, global_, topics.shape[1], params, length)
        keep = torch.eye(params.latent_size, params.width)
        starts = {
            "local": keep,
            "global": torch.cat([keep, -keep], dim=1) * GLOBAL_SHARE,
            "topics": torch.eye(params.latent_size, topics.shape[1]),
            "encoder": keep * ENCODER_SHARE,
        }
        with torch.no_grad():
            network.vae.mean.weight.copy_(torch.cat([starts[view] for view in params.views], dim=1))
            network.vae.mean.bias.zero_()
        return network.to(self._device)

    def _train(
        self, objective: Objective, steps: int, batch_size: int, rate: float | None = None
    ) -> None:
        train(
            objective,
            self._progress,
            n_rows=self._n_texts,
            batch_size=batch_size,
            steps=steps,
            round_steps=_ROUND_STEPS,
            learning_rate=rate or self._params.learning_rate,
        )


def _strongest_terms(vectors: csr_array, length: int) -> csr_array:
    """Each text's `length` heaviest terms, among those that weigh most in the corpus."""
    heaviest = np.argsort(-vectors.power(2).sum(axis=0), kind="stable")[:MOST_TERMS]
    return unit_rows(largest_per_row(vectors[:, heaviest], length))


def _as_sequences(vectors: csr_array) -> tuple[Tensor, Tensor]:
    rows = row_numbers(vectors)
    positions = np.arange(vectors.nnz) - vectors.indptr[rows]
    shape = vectors.shape[0], positions.max(initial=0) + 1
    terms, weights = np.zeros(shape, np.int32), np.zeros(shape, np.float32)
    terms[rows, positions] = vectors.indices
    weights[rows, positions] = vectors.data * ATTENTION_PRIOR
    return torch.tensor(terms), torch.tensor(weights)


def _element_edges(texts: Sequence[Text]) -> csr_array:
    """(texts, elements). A rare element says more of a case; a text's edges sum to 1."""
    names = element_names(texts)
    edges = Vocabulary.learn(names, min_count=2).counts(names)
    edges.data = np.log1p(len(texts) / edges.sum(axis=0)[edges.indices])
    return scale_rows(edges, 1 / edges.sum(axis=1).clip(min=1e-12))
