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
from casetrace_models.networks.topic_model import Candidates, TopicModel
from casetrace_models.networks.training import Objective, load_weights, put_weights, train
from casetrace_models.text.vocabulary import PADDING, Vocabulary

WORDS_PER_TOPIC = 10
_BLOCK = 1000


@dataclass(frozen=True)
class Topics:
    words: Vocabulary
    model: TopicModel
    params: FusionParams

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
        read = _words_read(texts, params)
        vectors = rotate_to_topics(term_vectors(unit_rows(words.rarities(read)), n_topics, device))
        model = TopicModel(vectors * params.topic_vector_scale)
        sequences = torch.tensor(words.sequences(read, params.topic_words))
        has_words = sequences[:, 0] != PADDING
        objective = _WordPrediction(
            model,
            sequences[has_words],
            torch.tensor(words.sequences(element_names(texts), params.topic_elements))[has_words],
            params.topic_candidates,
        )
        train(
            objective,
            progress,
            n_rows=int(has_words.sum()),
            batch_size=params.topic_batch_size,
            steps=params.topic_steps,
            round_steps=10,
            learning_rate=params.topic_learning_rate,
        )
        return cls(words, model, params)

    @torch.no_grad()
    def proportions(self, texts: Sequence[Text]) -> csr_array:
        """p(topic | text), (texts, topics). A text without known words has no topic."""
        params, blocks = self.params, []
        for start in range(0, len(texts), _BLOCK):
            counts = self.words.counts(_words_read(texts[start : start + _BLOCK], params))
            shares = self.model.proportions(counts, params.topic_temperature).cpu().numpy()
            is_kept = (shares >= params.min_topic_share) & (np.diff(counts.indptr) > 0)[:, None]
            blocks.append(csr_array(shares * is_kept))
        return vstack(blocks, format="csr")

    def top_words(self) -> list[list[str]]:
        weights = (self.model.word_topics + self.model.word_vectors).T
        best = weights.topk(min(WORDS_PER_TOPIC, len(self.words))).indices
        return [[self.words.terms[word] for word in topic] for topic in best.tolist()]

    def save(self, state: State) -> None:
        put_weights(state, "topics", self.model)

    @classmethod
    def load(cls, state: State, words: Vocabulary, params: FusionParams) -> Self:
        with torch.device("meta"):
            model = TopicModel(torch.empty(state.arrays["topics.word_vectors"].shape))
        load_weights(state, "topics", model)
        return cls(words, model, params)


def _words_read(texts: Sequence[Text], params: FusionParams) -> list[list[str]]:
    end = None if params.topic_whole_text else params.topic_words
    return [text.words[:end] for text in texts]


class _WordPrediction(Objective):
    def __init__(self, model: TopicModel, words: Tensor, elements: Tensor, n_candidates: int):
        super().__init__()
        self.model, self.words, self.elements = model, words, elements
        self.n_candidates = n_candidates
        self.occurrences = words[words != PADDING]
        n_words = len(model.word_vectors)
        self.is_sampled = n_words > n_candidates
        self.chances = self.occurrences.bincount(minlength=n_words) / len(self.occurrences)
        if self.is_sampled:
            # Training is too short for b to learn how common each word is: the topics would.
            with torch.no_grad():
                model.output_bias.copy_(self.chances.clamp_min(1 / len(self.occurrences)).log())

    def forward(self, rows: Tensor) -> Tensor:
        table = self.model.word_vectors
        candidates = None
        if self.is_sampled:
            positions = torch.randint(len(self.occurrences), (self.n_candidates,))
            drawn = self.occurrences[positions].long()
            candidates = Candidates(drawn.to(table.device), self.chances[drawn].to(table.device))
        words, elements = (
            sequences[rows].to(table.device, torch.int64)
            for sequences in (self.words, self.elements)
        )
        return self.model.loss(words, elements, candidates)
