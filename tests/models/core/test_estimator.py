"""Reading and changing settings, as scikit-learn does."""

import pytest
from sklearn.base import clone

from casetrace_models import METHODS, ClusteringError, Matcher, ParameterError

Fusion, Graph = METHODS["fusion"], METHODS["graph"]
TEXTS = ["ferry hits tanker", "ferry and tanker collide"]


def test_the_settings_are_the_constructor_s_arguments():
    settings = {
        "preset": "paper",
        "n_clusters": 3,
        "granularity": 0.2,
        "seed": 4,
        "device": "cpu",
        "stop_words": ["said"],
        "user_words": ["青浦仓库"],
        "aliases": {"王某文": ["老王"]},
        "params": {"heads": 4},
    }
    model = Fusion(**settings)
    assert model.get_params(deep=False) == clone(model).get_params(deep=False) == settings
    assert model.get_params()["params__latent_size"] == model.params.latent_size == 20


def test_editing_what_get_params_gave_leaves_the_model_alone():
    model = Graph(stop_words=["said"])
    model.get_params()["stop_words"].append("ferry")
    assert model.stop_words == ["said"]


def test_named_parameters_outlast_a_change_of_preset():
    usual = Fusion.presets["default"].neighbors
    model = Fusion(params={"neighbors": usual}).set_params(params__heads=4)
    assert model.set_params(preset="paper", n_clusters=3) is model
    assert model.params == Fusion.presets["paper"].replace({"neighbors": usual, "heads": 4})
    assert model.set_params(params=None).params == Fusion.presets["paper"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"colour": 1}, "Unknown setting 'colour'"),
        ({"params__colour": 1}, "Unknown parameter 'colour'"),
        ({"params__neighbors": 0}, "neighbors must be"),
    ],
)
def test_a_refused_change_keeps_the_settings_and_the_fit(change, message):
    model = Graph().fit(TEXTS)
    with pytest.raises(ParameterError, match=message):
        model.set_params(seed=5, **change)
    assert model.seed == 0
    assert model.predict(TEXTS).tolist() == model.labels_.tolist()


def test_a_change_forgets_the_fit():
    model = Graph().fit(TEXTS).set_params(stop_words=["ferry"])
    with pytest.raises(ClusteringError, match="not fitted"):
        model.predict(TEXTS)


def test_a_matcher_is_cloned_and_changed_alike():
    matcher = Matcher(preset="paper", params={"epochs": 2})
    copy = clone(matcher).set_params(seed=3, params__filters=8)
    assert (copy.seed, copy.params) == (3, matcher.params.replace({"filters": 8}))
    assert (matcher.seed, matcher.params.filters) == (0, 128)
    with pytest.raises(ParameterError, match="narrowest"):
        copy.set_params(params__widest=1)
