"""Preset `paper`: the fusion network as published, from bags of words to DEC's clusters."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from scipy.sparse import csr_array, hstack, vstack

from casetrace_models.core.arrays import ALONE, Floats, Ints
from casetrace_models.core.storage import State
from casetrace_models.features.text import Text
from casetrace_models.grouping.centers import nearest_centers
from casetrace_models.grouping.neighbors import search
from casetrace_models.networks.attention import LocalEncoder
from casetrace_models.networks.case_graph import CaseGraph, element_names
from casetrace_models.networks.fused import FusionNetwork, Inputs
from casetrace_models.networks.gcn import GlobalEncoder
from casetrace_models.networks.params import FusionParams
from casetrace_models.networks.topics import Topics
from casetrace_models.networks.training import load_weights, put_weights
from casetrace_models.text.vocabulary import PADDING, Vocabulary


@dataclass(frozen=True)
class Reader:
    """Turns texts into the network's inputs, by what was learned of the training corpus."""

    params: FusionParams
    words: Vocabulary
    elements: Vocabulary
    topics: Topics | None
    counts: csr_array  # the training texts' bags of words

    def other_edges(self, texts: Sequence[Text]) -> tuple[csr_array, csr_array]:
        """Each text's topic proportions, and all its edges to topics and elements."""
        topics = self.topics.proportions(texts) if self.topics else csr_array((len(texts), 0))
        return topics, hstack([topics, self.elements.counts(element_names(texts))], format="csr")

    def inputs(
        self, texts: Sequence[Text], topics: csr_array, edges: csr_array, smoothed: csr_array
    ) -> Inputs:
        words = [text.words for text in texts]
        terms = torch.tensor(self.words.sequences(words, self.params.length))
        weights = (terms != PADDING).float()
        counts = self.words.counts(words)
        return Inputs(terms.clamp_min(0), weights, counts, topics, edges, smoothed)


@dataclass(frozen=True)
class PaperModel:
    reader: Reader
    graph: CaseGraph
    network: FusionNetwork
    centers: Floats

    def place(self, texts: Sequence[Text]) -> Ints:
        """Attach each text to the trained graph, with no learned row of its own, and encode it."""
        reader, trained = self.reader, self.graph.adjacency
        counts = reader.words.counts([text.words for text in texts])
        nearest = search(counts, reader.counts.T.tocsr(), reader.params.neighbors)
        topics, others = reader.other_edges(texts)
        edges = self.graph.attach(nearest.sign(), others)
        smoothed = vstack([trained, edges[:, : trained.shape[1]]], format="csr")
        codes = self.network.encode(reader.inputs(texts, topics, edges, smoothed))
        labels = nearest_centers(codes.cpu().numpy(), self.centers).labels
        return np.where(np.diff(counts.indptr) > 0, labels, ALONE)

    def save(self, state: State) -> None:
        reader = self.reader
        state.values |= {"words": reader.words.terms, "elements": reader.elements.terms}
        state.put_sparse("counts", reader.counts)
        if reader.topics:
            reader.topics.save(state)
        self.graph.save(state)
        put_weights(state, "network", self.network)
        state.arrays["centers"] = self.centers

    @classmethod
    def load(cls, state: State, params: FusionParams) -> Self:
        words, elements = Vocabulary(state.values["words"]), Vocabulary(state.values["elements"])
        topics = Topics.load(state, words, params) if params.use_topics else None
        reader = Reader(params, words, elements, topics, state.sparse("counts"))
        graph = CaseGraph.load(state)
        with torch.device("meta"):
            network = new_network(reader, graph)
        load_weights(state, "network", network)
        return cls(reader, graph, network, state.arrays["centers"])


def new_network(reader: Reader, graph: CaseGraph) -> FusionNetwork:
    params = reader.params
    local = LocalEncoder(torch.randn(len(reader.words), params.width) * 0.1, params.heads)
    # X is the identity, so the first layer has a row for every node.
    global_ = GlobalEncoder(graph.adjacency.shape[0], params.gcn_width, params.width)
    n_topics = reader.topics.model.word_vectors.shape[1] if reader.topics else 0
    return FusionNetwork(local, global_, n_topics, params)
