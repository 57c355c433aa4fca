"""Typed parameters: how a method declares them, and how they are checked and described."""

import dataclasses
import math
from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any, Literal, Self, TypeVar, get_args, get_origin, get_type_hints

import numpy as np

from casetrace_models.core.errors import ParameterError

T = TypeVar("T")
_JSON_TYPES = {bool: "boolean", int: "integer", float: "number", str: "string"}
_LONGEST_STRING = 4096  # as long as a path can be


def parameter(
    default: T,
    description: str,
    minimum: float | None = None,
    maximum: float | None = None,
    *,
    preset: str | None = None,
) -> T:
    """A dataclass field with its meaning and, for a number, its inclusive range.

    `preset` names the only one that reads it, which the schema then says to programs and to people.
    """
    rule: dict[str, Any] = {"description": description}
    if minimum is not None:
        rule |= {"minimum": minimum, "maximum": maximum}
    if preset:
        rule |= {"description": f"{description} Only in preset {preset}.", "x-preset": preset}
    return dataclasses.field(default=default, metadata=rule)


@dataclasses.dataclass(frozen=True, kw_only=True)
class Params:
    """The base of each method's parameters. An instance is always valid."""

    def __post_init__(self) -> None:
        for name, rule in self.schema()["properties"].items():
            value = getattr(self, name)
            check(name, value, rule, field=f"params.{name}")
            if isinstance(value, np.generic):  # which could not be saved as JSON
                object.__setattr__(self, name, value.item())

    @classmethod
    def schema(cls) -> dict[str, Any]:
        """The JSON Schema of these parameters."""
        hints = get_type_hints(cls)
        properties = {
            field.name: {**_type_rule(hints[field.name]), "default": field.default} | field.metadata
            for field in dataclasses.fields(cls)
        }
        return {"type": "object", "properties": properties, "additionalProperties": False}

    def replace(self, changes: Mapping[str, Any]) -> Self:
        names = [field.name for field in dataclasses.fields(self)]
        for name in changes:
            if name not in names:
                message = f"Unknown parameter {name!r}. Use: {', '.join(names)}."
                raise ParameterError(message, code="unknown_parameter", field=f"params.{name}")
        return dataclasses.replace(self, **changes)


def check(name: str, value: object, rule: Mapping[str, Any], field: str | None = None) -> None:
    """Raise `ParameterError` unless the value fits a rule of `Params.schema`."""
    if "enum" in rule:
        fits = isinstance(value, str) and value in rule["enum"]
        wanted = "one of " + ", ".join(rule["enum"])
    elif rule["type"] == "boolean":
        fits, wanted = isinstance(value, bool), "true or false"
    elif rule["type"] == "string":
        fits, wanted = isinstance(value, str), "a string"
        if isinstance(value, str) and len(value) > rule["maxLength"]:
            message = f"{name} must have at most {rule['maxLength']} characters."
            raise ParameterError(
                message, code="string_too_long", field=field or name, max_length=rule["maxLength"]
            )
    else:
        whole = rule["type"] == "integer"
        low, high = rule["minimum"], rule.get("maximum", math.inf)
        is_number = isinstance(value, Integral if whole else Real) and not isinstance(value, bool)
        fits = is_number and low <= value <= high
        wanted = "a whole number" if whole else "a number"
        wanted += f" from {low} to {high}" if high < math.inf else f" of at least {low}"
    if not fits:
        message = f"{name} must be {wanted}, not {value!r}."
        values = {key: rule[key] for key in ("type", "enum", "minimum", "maximum") if key in rule}
        raise ParameterError(message, code="breaks_rule", field=field or name, **values)


def check_shared_settings(
    preset: str, presets: Mapping[str, Params], seed: int, device: str
) -> None:
    """The settings that clusterers and matchers both take."""
    check("preset", preset, {"enum": list(presets)})
    check("device", device, {"enum": ["auto", "cpu", "cuda"]})
    check("seed", seed, {"type": "integer", "minimum": 0, "maximum": 2**32 - 1})


def _type_rule(hint: Any) -> dict[str, Any]:
    if get_origin(hint) is Literal:
        return {"type": "string", "enum": list(get_args(hint))}
    if hint is str:
        return {"type": "string", "maxLength": _LONGEST_STRING}
    return {"type": _JSON_TYPES[hint]}
