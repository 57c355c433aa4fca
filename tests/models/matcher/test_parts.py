"""Each part of the matcher against values worked out another way."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy.special import expit
from sklearn import metrics

from casetrace_models import Pair
from casetrace_models.core.arrays import membership, scale_rows
from casetrace_models.matcher import overlap
from casetrace_models.matcher.calibration import Calibration, best_threshold, pair_metrics
from casetrace_models.matcher.fitting import contrastive_losses
from casetrace_models.matcher.network import Network
from casetrace_models.matcher.pairs import carve_dev
from casetrace_models.matcher.params import PRESETS
from casetrace_models.matcher.reading import Sequences, read
from casetrace_models.text.vocabulary import Vocabulary

DEFAULT, PAPER = PRESETS["default"], PRESETS["paper"]


def terms_of(*texts):
    return overlap.find_terms([read(text, DEFAULT) for text in texts])


class TestReading:
    def test_chinese_is_read_by_character_or_by_word_and_english_always_by_word(self):
        assert read("不能還款 iPhone12！", DEFAULT).units == [*"不能还款", "iphone", "12", "!"]
        assert read("不能還款 iPhone12！", PAPER).units == ["不能", "还款", "iphone", "12", "!"]

    def test_a_long_text_is_cut_after_its_last_unit(self):
        assert read("Hello big 世界和平", replace(DEFAULT, max_length=3)).text == "Hello big 世"

    def test_unknown_words_get_numbers_of_their_own(self):
        readings = [read(text, DEFAULT) for text in ("known quokka", "wombat quokka")]
        sequences = Sequences.of(readings, Vocabulary(["known"]))
        known, quokka, wombat, again = sequences.numbers.tolist()
        assert quokka == again
        assert len({0, known, quokka, wombat}) == 4
        assert sequences.knows_a_unit.tolist() == [True, False]


class TestNetwork:
    def test_the_encoder_is_a_convolution_with_relu_and_max_pooling(self):
        params = replace(PAPER, embedding_size=5, filters=4)
        readings = [read(text, params) for text in ("a", "b a c d e f g a b", "c c x")]
        sequences = Sequences.of(readings, Vocabulary("abcdefg"))
        encoder = Network(7, params).encoder.requires_grad_(False)
        encoder.bias.copy_(torch.linspace(-0.2, 0.2, 20))
        windows = sequences.windows(np.array([2, 0, 1]), params.widest)
        found = encoder(*map(torch.from_numpy, windows))

        for row, numbers in zip((1, 2, 0), np.split(sequences.numbers, [1, 10]), strict=True):
            vectors, expected = encoder.embedding(torch.tensor(numbers)).T, []
            for width, layer, bias in zip(range(2, 7), encoder.filters, encoder.bias.chunk(5)):  # noqa: B905
                kernel = layer.weight.view(width, 4, 5).permute(1, 2, 0)
                padded = torch.nn.functional.pad(vectors, (0, width - 1))
                expected.append(torch.conv1d(padded, kernel, bias).relu().amax(dim=1))
            torch.testing.assert_close(found[row], torch.cat(expected))

    def test_the_contrastive_loss_leaves_out_texts_of_the_same_group(self):
        features = torch.tensor([[2.0, 0], [1, 0], [0, 3], [0.6, 0.8], [1, 0], [0.8, 0.6]])
        first = contrastive_losses(features, torch.tensor([0, 0, 1, 0, 0, 1]))[0]
        assert first == pytest.approx(-6 + np.log(np.exp([6, 0, 8]).sum()))

    def test_the_papers_sizes(self):
        network = Network(10, PAPER)
        layers = [tuple(layer.weight.shape) for layer in network.head.dense[::2]]
        assert (network.encoder.embedding.embedding_dim, network.encoder.n_features) == (100, 640)
        assert layers == [(512, 1280), (128, 512), (1, 128)]


class TestOverlap:
    def test_a_term_of_one_group_is_as_rare_as_one_never_seen(self):
        present = terms_of("甲", "甲", "火", "火", "火")
        rarity = overlap.Rarity.learn(present, np.array([0, 0, 1, 2, 3]))
        masses = rarity.weigh(terms_of("甲", "乙", "火")).masses[:, 0]
        assert masses == pytest.approx([1, 1, (np.log(5 / 2.1) / np.log(5 / 0.1)) ** 2])

    def test_features_of_terms_that_all_weigh_one(self):
        rarity = overlap.Rarity.learn(terms_of("x", "y"), np.array([0, 1]))
        a, b = (rarity.weigh(terms_of(text)) for text in ("甲乙", "乙甲丙丁戊己庚辛"))
        units = overlap.pair_overlap(a, b)[0, :: len(overlap.KINDS)]
        assert units == pytest.approx([3 * 2 / 4, 3, np.log(3), 0, np.log(7)], abs=1e-6)
        assert overlap.cosines(a, b)[0, 1] == 0  # no two characters in the same order

    def test_the_cosine_with_a_centre_is_the_mean_over_its_members(self):
        present = terms_of("青浦仓库火灾", "青浦火灾被扑灭", "榆泊养老诈骗", "仓库诈骗案")
        terms = overlap.Rarity.learn(present, np.arange(4)).weigh(present)
        centers = terms.means(scale_rows(membership(np.array([0, 0, 1, 1])), np.full(2, 0.5)))
        with_members = overlap.cosines(terms.take([3, 3]), terms.take([0, 1]))
        assert with_members.any()
        assert overlap.cosines_to_all(terms, centers)[3, 0] == pytest.approx(with_members.mean(0))


class TestCalibration:
    def test_it_recovers_the_weights_that_made_the_labels(self):
        random = np.random.default_rng(0)
        head_logits = random.normal(size=(20_000, 2))
        labels = (random.random(20_000) < expit(head_logits @ [2, 0.5] - 1)).astype(int)
        weights, bias = Calibration.fit(head_logits, labels)
        assert [*weights, bias] == pytest.approx([2, 0.5, -1], abs=0.08)

    def test_a_misleading_dev_split_does_not_reverse_the_scores(self):
        head_logits, labels = np.array([[3.0], [-3.0]] * 10), np.array([0, 1] * 10)
        assert Calibration.fit(head_logits, labels).weights[0] > 0

    def test_the_threshold_lies_between_scores_and_never_splits_a_tie(self):
        scores, labels = np.array([0.9, 0.6, 0.6, 0.2, 0.1]), np.array([1, 1, 0, 0, 0])
        assert best_threshold(scores, labels) == pytest.approx((0.4, 0.8))

    def test_metrics_equal_scikit_learns(self):
        random = np.random.default_rng(0)
        labels = random.integers(2, size=300)
        scores = (random.random(300) + labels / 4).round(1)
        expected = {
            name: getattr(metrics, f"{name}_score")(labels, scores >= 0.7)
            for name in ("accuracy", "precision", "recall", "f1")
        }
        expected["auc"] = metrics.roc_auc_score(labels, scores)
        assert pair_metrics(scores, labels, 0.7) == pytest.approx(expected)

    def test_undefined_metrics_are_none(self):
        found = pair_metrics(np.array([0.1]), np.array([0]), 0.5)
        assert found == {"accuracy": 1} | dict.fromkeys(["precision", "recall", "f1", "auc"])


def test_a_carved_dev_split_keeps_the_labels_shares_and_takes_whole_groups():
    pairs = [Pair(f"{n}{a}", f"{n}{b}", 1) for n in range(40) for a, b in ("ab", "bc", "ac")]
    pairs += [Pair(f"{n}a", f"other{k}", 0) for n in range(40) for k in range(9)]
    train, dev = carve_dev(pairs, seed=0)
    assert sorted(train + dev) == sorted(pairs)
    assert (len(dev), sum(pair.label for pair in dev)) == (120, 30)
    assert not {pair.text_a for pair in dev} & {pair.text_a for pair in train}
