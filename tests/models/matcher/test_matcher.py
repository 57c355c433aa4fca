import json
from random import Random

import numpy as np
import pytest
import torch
from sklearn.metrics import f1_score

from casetrace_models import (
    METHODS,
    ClusteringError,
    DataError,
    Matcher,
    Pair,
    ParameterError,
    load,
)

ODD_TEXTS = [
    "钱",
    "?",
    "😀",
    "https://example.com/a",
    "<p></p>",
    "\x00",
    "İ" * 400,
    "还款" * 100_000,
]
UNKNOWN = ["魑魅魍魉", "饕餮貔貅", "魑魅魍", "quokka wombat", "quokka numbat", "zebra?", "12345"]


@pytest.fixture(scope="module")
def default(small_matcher, splits):
    return small_matcher(max_steps=120).fit(*splits)


class TestScores:
    def test_it_learns_that_different_words_mean_the_same(self, matcher, splits):
        labels = [pair.label for pair in splits[2]]
        f1 = f1_score(labels, matcher.score(splits[2]) >= matcher.threshold_)
        assert f1 > 0.9
        assert matcher.metrics_["test"]["f1"] == pytest.approx(f1)

    def test_they_are_calibrated_on_dev(self, matcher, splits):
        assert matcher.score(splits[1]).mean() == pytest.approx(0.5, abs=0.03)

    def test_the_order_of_the_texts_does_not_matter(self, matcher, splits):
        swapped = [(b, a) for a, b, _ in splits[2]]
        assert matcher.score(swapped) == pytest.approx(matcher.score(splits[2]), abs=1e-6)

    def test_neither_the_batch_nor_a_longer_neighbour_matters(self, matcher, splits):
        pairs = [*splits[2][:20], ("钱", "还款"), ("还款" * 500, "额度")]
        singly = [matcher.score([pair])[0] for pair in pairs]
        assert singly == pytest.approx(matcher.score(pairs * 60)[-len(pairs) :], abs=1e-5)

    def test_any_text_gets_a_score(self, matcher):
        scores = matcher.score([(a, b) for a in ODD_TEXTS for b in ODD_TEXTS + UNKNOWN])
        assert ((scores >= 0) & (scores <= 1)).all()

    def test_traditional_and_full_width_forms_score_as_the_plain_ones(self, matcher):
        plain, other = matcher.score(
            [("还款在哪里看?", "帮我查还钱"), ("還款在哪裡看？", "幫我查還錢")]
        )
        assert plain == pytest.approx(other)

    def test_each_distinct_text_is_encoded_once(self, matcher):
        seen = []
        encoder = matcher._model.network.encoder
        with encoder.register_forward_hook(lambda _, __, features: seen.append(len(features))):
            matcher.score([("还款", "额度"), ("额度", "还款"), ("还款", "利息")] * 50)
        assert seen == [3]

    def test_no_pairs_give_no_scores(self, matcher):
        assert matcher.score([]).shape == (0,)

    def test_different_unknown_texts_do_not_match(self, default):
        pairs = [(a, b) for a in UNKNOWN for b in UNKNOWN if a != b]
        assert default.score(pairs).max() < default.threshold_

    def test_nor_do_unknown_words_of_known_characters(self, default):
        texts = ["人口", "电工", "少数", "户外、森林、密码"]
        pairs = [(a, b) for a in texts for b in texts if a != b]
        assert default.score(pairs).tolist() == [0] * len(pairs)

    def test_a_text_matches_itself(self, default):
        texts = [*UNKNOWN, *ODD_TEXTS, "请问还款怎么办"]
        assert default.score([(text, text) for text in texts]).min() >= default.threshold_

    def test_texts_that_differ_only_past_what_is_read_are_scored_as_equal(self, default):
        assert default.score([("还款" * 75 + "额度", "还款" * 75 + "密码")]).tolist() == [1]


class TestTraining:
    def test_the_order_of_pairs_and_the_test_split_change_nothing(
        self, default, small_matcher, splits
    ):
        train, dev, test = splits
        state = torch.get_rng_state()
        flipped = [Pair(a, b, 1 - label) for a, b, label in test]
        again = small_matcher(max_steps=120).fit(Random(0).sample(train, len(train)), dev, flipped)
        assert again.threshold_ == default.threshold_
        np.testing.assert_array_equal(again.score(test), default.score(test))
        assert torch.equal(torch.get_rng_state(), state)

    def test_the_threshold_is_the_best_on_dev(self, default, splits):
        scores, labels = default.score(splits[1]), [pair.label for pair in splits[1]]
        best = max(f1_score(labels, scores >= threshold) for threshold in set(scores))
        assert default.metrics_["dev"]["f1"] == pytest.approx(best)

    def test_dev_is_carved_out_and_progress_rises_to_one(self, small_matcher, splits):
        reports = []
        matcher = small_matcher(max_steps=3)
        matcher.fit(splits[0][:40], progress=lambda *report: reports.append(report))
        assert matcher.pair_counts_ == {"train": 30, "dev": 10}
        assert list(matcher.metrics_) == ["train", "dev"]
        stages, fractions = zip(*reports, strict=True)
        assert (list(fractions), fractions[-1]) == (sorted(fractions), 1)
        assert set(stages) == set(matcher.stage_seconds_)

    def test_the_fewest_pairs_of_one_character_each_will_do(self, small_matcher):
        pairs = [Pair(chr(0x4E00 + n), chr(0x4F00 + n), n % 2) for n in range(10)]
        assert 0 < small_matcher(max_steps=3).fit(pairs).threshold_ < 1

    def test_a_diverging_loss_is_an_error(self, small_matcher, splits, monkeypatch):
        loss = torch.nn.functional.binary_cross_entropy_with_logits
        monkeypatch.setattr(
            torch.nn.functional, loss.__name__, lambda *given: loss(*given) * torch.nan
        )
        with pytest.raises(ClusteringError, match="not finite"):
            small_matcher().fit(*splits)

    @pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
    @pytest.mark.parametrize("preset", ["default", "paper"])
    def test_one_trained_on_cuda_scores_on_the_cpu(self, preset, small_matcher, splits, tmp_path):
        matcher = small_matcher(preset, device="cuda", patience=10).fit(*splits)
        matcher.save(tmp_path)
        loaded, labels = Matcher.load(tmp_path), [pair.label for pair in splits[2]]
        assert (matcher.device_, loaded.device_) == ("cuda", "cpu")
        assert f1_score(labels, loaded.score(splits[2]) >= loaded.threshold_) > 0.9


class TestSaving:
    def test_a_saved_matcher_scores_the_same(self, matcher, splits, tmp_path):
        matcher.save(tmp_path)
        loaded = Matcher.load(tmp_path)
        np.testing.assert_array_equal(loaded.score(splits[2]), matcher.score(splits[2]))
        assert (loaded.threshold_, loaded.params) == (matcher.threshold_, matcher.params)

    def test_a_matcher_and_a_clustering_model_are_told_apart(self, default, tmp_path):
        default.save(tmp_path)
        with pytest.raises(DataError, match=r"Matcher\.load"):
            load(tmp_path)
        METHODS["tfidf"](n_clusters=1).fit(["还款额度"]).save(tmp_path)
        with pytest.raises(DataError, match="not a matcher"):
            Matcher.load(tmp_path)

    def test_a_missing_part_is_named(self, default, tmp_path):
        default.save(tmp_path)
        values = json.loads((tmp_path / "model.json").read_text())
        del values["matcher.threshold"]
        (tmp_path / "model.json").write_text(json.dumps(values))
        with pytest.raises(DataError, match=r"damaged.*threshold"):
            Matcher.load(tmp_path)


class TestRefusals:
    @pytest.mark.parametrize(
        ("train", "dev", "message"),
        [
            ([], [], "too few pairs"),
            ([("a", "b", 1)] * 20, [], "train split has only one class.*Add pairs with label 0"),
            ([("a", "b", 1), ("a", "c", 0)] * 4, [], "4 with label 0 and 4 with label 1"),
            ([("a", "b", 1), ("a", "c", 0)] * 5, [("a", "c", 0)], "dev split has only one class"),
            ([("a", "b", 2)], [], r"train\[0\]: label must be 0 or 1, not 2"),
            ([("a", "b", "1")], [], "label must be 0 or 1, not '1'"),
            ([("a", "b")], [], "label must be 0 or 1, not None"),
            ([("a", "b", 1), ("a", " ", 1)], [], r"train\[1\]: text_b"),
            (["ab"], [], "not a pair of texts"),
        ],
    )
    def test_unusable_pairs(self, train, dev, message):
        with pytest.raises(DataError, match=message):
            Matcher().fit(train, dev)

    def test_an_empty_text_is_not_scored(self, default):
        with pytest.raises(DataError, match=r"pairs\[0\]: text_a"):
            default.score([("", "还款")])

    @pytest.mark.parametrize(
        "settings",
        [{"preset": "huge"}, {"params": {"colour": 1}}, {"params": {"narrowest": 5, "widest": 2}}],
    )
    def test_a_bad_setting(self, settings):
        with pytest.raises(ParameterError, match=r"preset|colour|narrowest"):
            Matcher(**settings)

    def test_an_unfitted_matcher_says_so(self):
        with pytest.raises(ClusteringError, match="not fitted"):
            Matcher().score([("a", "b")])
