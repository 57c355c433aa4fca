"""The script that fits the score, and the corpora that it draws."""

import os
from datetime import datetime

import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from benchmarks import fit_score
from benchmarks.draws import retold, stories, story_types
from benchmarks.fit_score import Examples, logistic_regression
from benchmarks.folders import DATA_VARIABLE
from casetrace_models import Document


class TestRegression:
    @pytest.fixture
    def examples(self):
        """Of inputs on very different scales, with the coefficients −1, 2 and 0.03 as the truth."""
        random = np.random.default_rng(0)
        a, b = random.normal(size=(2, 500)) * [[1], [40]]
        inputs = {"bias": np.ones(500), "a": a, "b": b}
        return Examples(inputs, expit(-1 + 2 * a + 0.03 * b), random.uniform(0.1, 3, 500))

    def test_on_hard_targets_it_is_scikit_learn_s(self, examples):
        targets = np.random.default_rng(1).random(500) < examples.targets
        inputs = np.column_stack(list(examples.inputs.values()))
        weights = examples.weights / examples.weights.sum()
        scales = np.sqrt(weights @ inputs**2)
        peer = LogisticRegression(C=1 / fit_score._PENALTY, fit_intercept=False, tol=1e-10)
        expected = peer.fit(inputs / scales, targets, weights).coef_[0] / scales
        found = logistic_regression(examples._replace(targets=targets * 1.0), {})
        np.testing.assert_allclose(list(found.values()), expected, atol=1e-3)

    @pytest.mark.parametrize("fixed", [{}, {"a": 2.0}])
    def test_from_soft_targets_it_finds_the_truth(self, examples, fixed, monkeypatch):
        monkeypatch.setattr(fit_score, "_PENALTY", 1e-9)
        assert logistic_regression(examples, fixed) == {"bias": -1, "a": 2, "b": 0.03}

    def test_a_fixed_coefficient_stays_though_it_is_wrong(self, examples):
        assert logistic_regression(examples, {"a": -5.0})["a"] == -5


@pytest.mark.skipif(DATA_VARIABLE not in os.environ, reason=f"needs {DATA_VARIABLE}")
def test_the_halves_share_no_story_and_no_type():
    sources = ("feed136", "twin-pool", "loners")
    fit, report = (stories(sources, half) for half in ("fit", "report"))
    assert not fit.keys() & report.keys()
    assert 0.5 < len(fit) / len(report) < 2
    types = [{story_types().get(label) for label in half} - {None} for half in (fit, report)]
    assert all(types)
    assert not types[0] & types[1]
    # Nor does a story come under two labels, one in each half.
    texts = [
        {(each.title, each.text) for case in half.values() for each in case}
        for half in (fit, report)
    ]
    assert not texts[0] & texts[1]
    # A story's half does not depend on the sets that it is drawn with.
    assert stories(("loners",), "fit").keys() <= fit.keys()


def test_a_story_retold_has_other_names_throughout_and_keeps_its_pace():
    story = [
        Document(text="盘锦化工厂爆炸，负责人王某文被刑拘", published_at=datetime(2023, 1, 15)),
        Document(text="盘锦化工厂爆炸，负责人王某文被判刑", published_at=datetime(2023, 3, 15)),
    ]
    first, second = retold(story, np.random.default_rng(0))
    assert "盘锦" not in first.text
    assert "王某文" not in first.text
    assert "化工厂爆炸" in first.text
    assert first.text.removesuffix("被刑拘") == second.text.removesuffix("被判刑")
    assert first.published_at != story[0].published_at
    assert (second.published_at - first.published_at).days == 59
