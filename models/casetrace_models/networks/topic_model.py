"""Stage A: iDocNADEe (Gupta et al., 2019), with attention steered by a text's case elements.

Axes: B texts, L word positions, M element positions, C words in the vocabulary, H topics.
"""

import torch
from torch import Tensor, nn

from casetrace_models.text.vocabulary import PADDING

TEMPERATURE = 0.5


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

    def loss(self, words: Tensor, elements: Tensor, candidates: Tensor | None = None) -> Tensor:
        """The negative log-likelihood per word, directions averaged.

        With `candidates`, word numbers drawn as often as they occur, the softmax is sampled: each
        word competes with those alone.
        """
        is_word = words != PADDING
        states, targets = self.attended_states(words, elements)[:, is_word], words[is_word]
        if candidates is None:
            logits = states @ self.output.T + self.output_bias[:, None]
            return nn.functional.cross_entropy(logits.flatten(0, 1), targets.repeat(2))
        right = (states * nn.functional.embedding(targets, self.output)).sum(dim=2)
        right = right + self.output_bias.index_select(1, targets)
        others = states @ self.output.index_select(0, candidates).T
        others = others + self.output_bias.index_select(1, candidates)[:, None]
        return (torch.logaddexp(right, others.logsumexp(dim=2)) - right).mean()

    def proportions(self, words: Tensor) -> Tensor:
        """p(topic | text), (B, H), from the pre-activation of the whole text, per word."""
        lengths = (words != PADDING).sum(dim=1, keepdim=True).clamp_min(1)
        activation = (self._embed(words).sum(dim=1) + self.state_bias.mean(dim=0)) / lengths
        # In units of its own spread, so that one temperature suits every length and corpus.
        spread = activation.std(dim=1, keepdim=True, correction=0).clamp_min(1e-6)
        return (activation / (spread * TEMPERATURE)).softmax(dim=1)

    def _embed(self, sequences: Tensor) -> Tensor:
        table = self.word_topics + self.word_vectors
        return (
            nn.functional.embedding(sequences.clamp_min(0), table)
            * (sequences != PADDING)[..., None]
        )
