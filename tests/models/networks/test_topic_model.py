"""Stage A against its equations, written out position by position."""

from itertools import product

import numpy as np
import pytest
import torch
from scipy.sparse import csr_array
from scipy.special import expit, log_softmax, softmax

from casetrace_models.networks.term_vectors import rotate_to_topics, term_vectors
from casetrace_models.networks.topic_model import Candidates, TopicModel
from casetrace_models.text.vocabulary import PADDING

WORDS, ELEMENTS = [3, 0, 4, 0], [4, 1]
CHANCES = [0.5, 0.25, 0.15, 0.1]


@pytest.fixture
def model():
    torch.manual_seed(0)
    model = TopicModel(torch.randn(5, 3))
    for parameter in model.parameters():
        torch.nn.init.normal_(parameter)
    return model.requires_grad_(False)


def padded(sequence, length=6):
    return torch.tensor([sequence + [PADDING] * (length - len(sequence))])


def states(model, sequence, direction):
    table = (model.word_topics + model.word_vectors).numpy()
    contexts = [sequence[i + 1 :] if direction else sequence[:i] for i in range(len(sequence))]
    bias = model.state_bias[direction].numpy()
    return np.array([expit(bias + sum(table[word] for word in seen)) for seen in contexts])


def attended(model, direction):
    case = np.tanh(states(model, ELEMENTS, direction).mean(axis=0))
    own = states(model, WORDS, direction)
    return own * (softmax(own @ case) * len(WORDS))[:, None]


def logits(model, direction):
    return (
        attended(model, direction) @ model.output.numpy().T + model.output_bias[direction].numpy()
    )


@pytest.mark.parametrize("direction", [0, 1])
def test_a_state_sums_the_words_on_one_side(model, direction):
    found = model.states(padded(WORDS))[direction, 0, :4]
    np.testing.assert_allclose(found, states(model, WORDS, direction), atol=1e-6)


@pytest.mark.parametrize("direction", [0, 1])
def test_the_elements_steer_attention(model, direction):
    found = model.attended_states(padded(WORDS), padded(ELEMENTS))[direction, 0, :4]
    np.testing.assert_allclose(found, attended(model, direction), atol=1e-5)


def test_without_elements_attention_is_uniform(model):
    found = model.attended_states(padded(WORDS), padded([]))
    torch.testing.assert_close(found[:, :, :4], model.states(padded(WORDS))[:, :, :4])


def test_the_loss_is_the_mean_over_words_and_directions(model):
    expected = [-log_softmax(logits(model, side), axis=1)[range(4), WORDS] for side in (0, 1)]
    found = model.loss(padded(WORDS), padded(ELEMENTS))
    assert float(found) == pytest.approx(np.mean(expected), rel=1e-5)


class TestSampledSoftmax:
    @pytest.fixture
    def unigram(self):
        """A model whose exp(logit) is 1, 2, 3 and 4 for its four words, in any context."""
        model = TopicModel(torch.zeros(4, 2)).requires_grad_(False)
        model.output_bias[:] = torch.tensor([1.0, 2, 3, 4]).log()
        return model

    def loss(self, model, word, drawn):
        candidates = Candidates(torch.tensor(drawn), torch.tensor([CHANCES[w] for w in drawn]))
        return float(model.loss(padded([word]), padded([]), candidates))

    def test_a_draw_counts_by_the_inverse_of_its_chance(self, unigram):
        # 2 + 1 / (3 · 0.5) + 4 / (3 · 0.1) = 16. The draw of word 1 itself adds nothing.
        assert self.loss(unigram, 1, [0, 3, 1]) == pytest.approx(np.log(16 / 2))

    def test_over_all_possible_draws_the_denominator_is_the_full_one(self, unigram):
        mean = sum(
            CHANCES[a] * CHANCES[b] * 2 * np.exp(self.loss(unigram, 1, [a, b]))
            for a, b in product(range(4), repeat=2)
        )
        assert mean == pytest.approx(1 + 2 + 3 + 4)

    def test_drawing_every_word_once_gives_the_full_loss(self, model):
        everything = Candidates(torch.arange(5), torch.full((5,), 0.2))
        texts = padded(WORDS), padded(ELEMENTS)
        torch.testing.assert_close(model.loss(*texts, everything), model.loss(*texts))

    def test_drawing_only_the_word_itself_teaches_nothing(self, model):
        itself = Candidates(torch.tensor([3, 3]), torch.ones(2))
        model.requires_grad_().loss(padded([3]), padded([]), itself).backward()
        assert not any(value.grad.any() for value in model.parameters())


def test_proportions_are_a_softmax_of_the_whole_text_and_far_from_uniform(model):
    activation = (model.word_topics + model.word_vectors)[WORDS].sum(0) + model.state_bias.mean(0)
    expected = softmax(activation.numpy() / activation.numpy().std() / 0.5)
    found = model.proportions(csr_array(np.bincount(WORDS)[None]), temperature=0.5)[0]
    np.testing.assert_allclose(found, expected, atol=1e-6)
    assert found.max() > 2 * found.min()


def test_the_loss_trains_every_parameter_and_not_the_word_vectors(model):
    model.requires_grad_().loss(padded(WORDS), padded(ELEMENTS)).backward()
    trained = {name for name, value in model.named_parameters() if value.grad.abs().sum() > 0}
    assert trained == {"word_topics", "output", "state_bias", "output_bias"}


def test_term_vectors_are_the_leading_singular_vectors():
    random = np.random.default_rng(0)
    weights = (random.normal(size=(20, 2)) * [5, 2] @ random.normal(size=(2, 8))).astype("float32")
    torch.manual_seed(0)
    found = term_vectors(csr_array(weights), 2, "cpu").numpy()
    np.testing.assert_allclose(abs(found), abs(np.linalg.svd(weights)[2][:2].T) * 8**0.5, atol=1e-3)


def test_rotation_gives_each_group_of_terms_an_axis():
    turn = torch.tensor([[0.8, 0.6], [-0.6, 0.8]])
    groups = torch.tensor([[1.0, 0], [1, 0], [0, 1], [0, 1]])
    torch.testing.assert_close(rotate_to_topics(groups @ turn), groups, atol=1e-3, rtol=0)
