"""Trains the topic model on a corpus, and reads topics and proportions from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from scipy.sparse import csr_array, vstack
from torch import Tensor

from casetrace_models.core.arrays import unit_rows
from casetrace_models.core.progress import Progress
from casetrace_models.core.storage import State
from casetrace_models.features.text import Text
from casetrace_models.networks.case_graph import element_names
from casetrace_models.networks.params import FusionParams
from casetrace_models.networks.term_vectors import rotate_to_topics, term_vectors
from casetrace_models.networks.topic_model import TopicModel
from casetrace_models.networks.training import Objective, load_weights, put_weights, train
from casetrace_models.text.vocabulary import PADDING, Vocabulary

WORDS_PER_TOPIC = 10
FAINTEST_TOPIC = 0.01  # smaller proportions are dropped, so that the graph stays sparse
_ELEMENTS = 16
_WORD_VECTOR_SCALE = 0.1
_BATCH_SIZE = 128
_LEARNING_RATE = 0.01
_BLOCK = 1000


@dataclass(frozen=True)
class Topics:
    words: Vocabulary
    model: TopicModel
    length: int

    @classmethod
    def learn(
        cls,
        texts: Sequence[Text],
        words: Vocabulary,
        n_topics: int,
        params: FusionParams,
        device: str,
        progress: Progress,
    ) -> Self:
        leads = [text.words[: params.topic_words] for text in texts]
        present = words.counts(leads).sign()
        present.data *= np.log1p(len(texts) / present.sum(axis=0)[present.indices])
        vectors = rotate_to_topics(term_vectors(unit_rows(present), n_topics, device))
        model = TopicModel(vectors * _WORD_VECTOR_SCALE)
        sequences = torch.tensor(words.sequences(leads, params.topic_words))
        has_words = sequences[:, 0] != PADDING
        objective = _WordPrediction(
            model,
            sequences[has_words],
            torch.tensor(words.sequences(element_names(texts), _ELEMENTS))[has_words],
            params.topic_candidates,
        )
        train(
            objective,
            progress,
            n_rows=int(has_words.sum()),
            batch_size=_BATCH_SIZE,
            steps=params.topic_steps,
            round_steps=10,
            learning_rate=_LEARNING_RATE,
        )
        return cls(words, model, params.topic_words)

    @torch.no_grad()
    def proportions(self, texts: Sequence[Text]) -> csr_array:
        """p(topic | text), (texts, topics). A text without known words has no topic."""
        sequences = self.words.sequences([text.words[: self.length] for text in texts], self.length)
        blocks = []
        for block in torch.split(torch.tensor(sequences), _BLOCK):
            shares = self.model.proportions(block.to(self.model.word_vectors.device)).cpu()
            is_kept = (shares >= FAINTEST_TOPIC) & (block[:, :1] != PADDING)
            blocks.append(csr_array((shares * is_kept).numpy()))
        return vstack(blocks, format="csr")

    def top_words(self) -> list[list[str]]:
        weights = (self.model.word_topics + self.model.word_vectors).T
        best = weights.topk(min(WORDS_PER_TOPIC, len(self.words))).indices
        return [[self.words.terms[word] for word in topic] for topic in best.tolist()]

    def save(self, state: State) -> None:
        put_weights(state, "topics", self.model)

    @classmethod
    def load(cls, state: State, words: Vocabulary, length: int) -> Self:
        with torch.device("meta"):
            model = TopicModel(torch.empty(state.arrays["topics.word_vectors"].shape))
        load_weights(state, "topics", model)
        return cls(words, model, length)


class _WordPrediction(Objective):
    def __init__(self, model: TopicModel, words: Tensor, elements: Tensor, n_candidates: int):
        super().__init__()
        self.model, self.words, self.elements = model, words, elements
        self.n_candidates = n_candidates
        self.occurrences = words[words != PADDING]

    def forward(self, rows: Tensor) -> Tensor:
        table = self.model.word_vectors
        candidates = None
        if len(table) > self.n_candidates:
            drawn = torch.randint(len(self.occurrences), (self.n_candidates,))
            candidates = self.occurrences[drawn].to(table.device, torch.int64)
        words, elements = (
            sequences[rows].to(table.device, torch.int64)
            for sequences in (self.words, self.elements)
        )
        return self.model.loss(words, elements, candidates)
