"""The library's matcher, as the API offers it."""

import dataclasses
from typing import Any

import casetrace_models
from casetrace.core.errors import Invalid
from casetrace.matchers.schemas import MatcherOptions, MatcherPreset


def describe_options() -> MatcherOptions:
    return MatcherOptions(
        presets=[
            MatcherPreset(name=name, params=dataclasses.asdict(params))
            for name, params in casetrace_models.Matcher.presets.items()
        ],
        params_schema=casetrace_models.Matcher.params_schema(),
    )


def build_matcher(**options: Any) -> casetrace_models.Matcher:
    """Cheap, and checks every option, so the API calls it to check a request."""
    try:
        return casetrace_models.Matcher(**options)
    except casetrace_models.ParameterError as error:
        raise Invalid("invalid_parameter", str(error)) from None
