"""Declaring, checking and describing a method's parameters."""

import math
from dataclasses import dataclass
from typing import Literal

import pytest

from casetrace_models import ParameterError
from casetrace_models.core.parameters import Params, check, parameter


@dataclass(frozen=True, kw_only=True)
class Example(Params):
    steps: int = parameter(3, "Steps.", 1, 10)
    rate: float = parameter(0.5, "Rate.", 0, 1)
    merge: bool = parameter(True, "Merge.")
    view: Literal["local", "global"] = parameter("local", "View.")
    encoder: str = parameter("", "Encoder.", preset="large")


def test_the_schema_gives_types_defaults_and_ranges():
    schema = Example.schema()
    rules = schema["properties"]
    assert schema["additionalProperties"] is False
    assert [rule["type"] for rule in rules.values()] == [
        *("integer", "number", "boolean", "string", "string")
    ]
    assert rules["steps"] == {
        "type": "integer",
        "default": 3,
        "description": "Steps.",
        "minimum": 1,
        "maximum": 10,
    }
    assert rules["view"]["enum"] == ["local", "global"]


def test_the_schema_names_the_only_preset_that_reads_a_parameter():
    rule = Example.schema()["properties"]["encoder"]
    assert (rule["x-preset"], rule["description"]) == ("large", "Encoder. Only in preset large.")


def test_replace_changes_only_what_is_named_and_accepts_the_bounds():
    assert Example(merge=False).replace({"steps": 10, "rate": 0}) == Example(
        steps=10, rate=0, merge=False
    )


@pytest.mark.parametrize(
    ("name", "value", "wanted"),
    [
        *[("steps", value, "a whole number from 1 to 10") for value in (0, 11, 2.5, True, "3")],
        *[("rate", value, "a number from 0 to 1") for value in (-0.1, math.nan, math.inf, None)],
        ("merge", 1, "true or false"),
        ("view", "both", "one of local, global"),
        ("view", ["local"], "one of local, global"),
        ("encoder", 5, "a string"),
    ],
)
def test_a_bad_value_is_told_what_is_wanted(name, value, wanted):
    with pytest.raises(ParameterError) as refusal:
        Example().replace({name: value})
    assert str(refusal.value) == f"{name} must be {wanted}, not {value!r}."


def test_an_unknown_name_is_told_the_known_ones():
    with pytest.raises(ParameterError, match="Use: steps, rate, merge, view, encoder"):
        Example().replace({"step": 1})


def test_a_range_may_be_open_above():
    rule = {"type": "integer", "minimum": 1}
    check("size", 10**30, rule)
    with pytest.raises(ParameterError, match="of at least 1"):
        check("size", 0, rule)
