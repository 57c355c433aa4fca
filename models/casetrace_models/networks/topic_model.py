"""Stage A: iDocNADEe (Gupta et al., 2019), with attention steered by a text's case elements.

Axes: B texts, L word positions, M element positions, T words to predict, S words drawn,
C words in the vocabulary, H topics.
"""

from typing import NamedTuple

import torch
from scipy.sparse import csr_array
from torch import Tensor, nn

from casetrace_models.networks.sparse import sparse_product
from casetrace_models.text.vocabulary import PADDING


class Candidates(NamedTuple):
    """Words drawn with replacement, to stand for the vocabulary in a softmax."""

    words: Tensor  # (S,)
    chances: Tensor  # (S,), the chance q that one draw gives this word


class TopicModel(nn.Module):
    """Predicts each word from those before it, and from those after it.

    Sequences hold word numbers and end in `PADDING`.
    """

    word_vectors: Tensor

    def __init__(self, word_vectors: Tensor) -> None:
        super().__init__()
        n_words, n_topics = word_vectors.shape
        self.register_buffer("word_vectors", word_vectors)  # E (C, H), fixed; γ is 1
        self.word_topics = nn.Parameter(torch.zeros_like(word_vectors))  # W (C, H)
        self.output = nn.Parameter(word_vectors.clone())  # U (C, H), shared by both directions
        self.state_bias = nn.Parameter(word_vectors.new_zeros(2, n_topics))  # c
        self.output_bias = nn.Parameter(word_vectors.new_zeros(2, n_words))  # b

    def states(self, sequences: Tensor) -> Tensor:
        """The forward and the backward state at each position, (2, B, L, H)."""
        inputs = self._embed(sequences)
        running = inputs.cumsum(dim=1)
        before, after = running - inputs, running[:, -1:] - running
        return torch.sigmoid(torch.stack([before, after]) + self.state_bias[:, None, None])

    def attended_states(self, words: Tensor, elements: Tensor) -> Tensor:
        """The states (2, B, L, H), each weighted by how well it matches the text's case vector."""
        states = self.states(words)
        is_element = (elements != PADDING)[..., None]  # (B, M, 1)
        total = (self.states(elements) * is_element).sum(dim=2)
        # Without elements the case vector is 0, and so attention is uniform.
        case = torch.tanh(total / is_element.sum(dim=1).clamp_min(1))  # (2, B, H)
        is_word = words != PADDING
        match = (states * case[:, :, None]).sum(dim=3).masked_fill(~is_word, -1e9)  # (2, B, L)
        # Times the length, or the states of a long text would shrink to nothing.
        attention = match.softmax(dim=2) * is_word.sum(dim=1, keepdim=True)
        return states * attention[..., None]

    def loss(self, words: Tensor, elements: Tensor, candidates: Candidates | None = None) -> Tensor:
        """The negative log-likelihood per word, directions averaged.

        With `candidates`, the softmax's denominator is estimated by importance sampling, without
        bias: the word's own term, plus `exp(logit) / (S · q)` for each draw of another word.
        """
        is_word = words != PADDING
        states, targets = self.attended_states(words, elements)[:, is_word], words[is_word]
        if candidates is None:
            logits = states @ self.output.T + self.output_bias[:, None]
            return nn.functional.cross_entropy(logits.flatten(0, 1), targets.repeat(2))
        right = (states * nn.functional.embedding(targets, self.output)).sum(dim=2)
        right = right + self.output_bias.index_select(1, targets)
        drawn, chances = candidates
        bias = self.output_bias.index_select(1, drawn) - (len(drawn) * chances).log()  # (2, S)
        others = states @ self.output.index_select(0, drawn).T + bias[:, None]  # (2, T, S)
        others = others + (targets[:, None] == drawn) * -1e9
        return (torch.logaddexp(right, others.logsumexp(dim=2)) - right).mean()

    def proportions(self, counts: csr_array, temperature: float) -> Tensor:
        """p(topic | text), (B, H), from the pre-activation per word of bags of words (B, C)."""
        total = sparse_product(counts, self.word_topics + self.word_vectors)
        lengths = total.new_tensor(counts.sum(axis=1)).clamp_min(1)[:, None]
        activation = (total + self.state_bias.mean(dim=0)) / lengths
        # In units of its own spread, so that one temperature suits every length and corpus.
        spread = activation.std(dim=1, keepdim=True, correction=0).clamp_min(1e-6)
        return (activation / (spread * temperature)).softmax(dim=1)

    def _embed(self, sequences: Tensor) -> Tensor:
        table = self.word_topics + self.word_vectors
        return (
            nn.functional.embedding(sequences.clamp_min(0), table)
            * (sequences != PADDING)[..., None]
        )
