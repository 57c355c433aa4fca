"""What the schemas of all features share."""

import hashlib
import json
import math
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import Annotated, Any, ClassVar, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    WrapValidator,
    field_validator,
    model_validator,
)

from casetrace.core.errors import Coded, causes_of, coded, with_causes

T = TypeVar("T")

LONGEST_PARAMETER = 2000  # in characters, so that the longest id of a document fits

_NOT_STORABLE = re.compile("[\x00\ud800-\udfff]")
_CANONICAL = json.JSONEncoder(ensure_ascii=False, sort_keys=True, separators=(",", ":"))
_ERRORS_SHOWN = 5
_MOST_QUOTED = 1000
_LONGEST_QUOTED = 200  # enough to choose a column by
_PLAINER_MESSAGES = {
    "extra_forbidden": "Unknown field. Check its spelling, or leave it out",
    "model_type": "Input should be a JSON object",
    "model_attributes_type": "Input should be a JSON object",
    "dict_type": "Input should be a JSON object",
    "string_unicode": "Holds a lone surrogate (half of a character). Remove it",
}


def check_storable(text: str) -> None:
    try:
        if b"\0" not in text.encode():  # several times quicker than the pattern
            return
    except UnicodeEncodeError:
        pass
    if found := _NOT_STORABLE.search(text):
        what = "a NUL character" if found[0] == "\0" else "a lone surrogate"
        text = f"Holds {what} at offset {found.start()}. Remove it"
        raise ValueError(coded("unstorable_character", text, offset=found.start()))


def _check_name(name: str) -> str:
    # Scripts such as Thai and Devanagari write vowels as marks, which `\w` leaves out.
    letters = "".join(c for c in name if not unicodedata.category(c).startswith("M"))
    if not re.fullmatch(r"[\w-]+", letters):
        raise ValueError(coded("invalid_name", "Use only letters, digits, _ and -"))
    return name


Name = Annotated[
    str,
    Field(min_length=1, max_length=64, description="Letters of any script, digits, `_` or `-`."),
    AfterValidator(_check_name),
]
ShortText = Annotated[str, Field(max_length=LONGEST_PARAMETER)]
# SkipValidation would copy T's schema into OpenAPI, and give generated clients two classes for it.
Unchecked = Annotated[T, WrapValidator(lambda given, _check: given)]


def at_most(count: int, what: str) -> Callable[[Any], Any]:
    """Checks an object's size first. Pydantic keeps an error of a kilobyte for each bad entry."""

    def check(given: Any) -> Any:
        if isinstance(given, dict) and len(given) > count:
            text = f"Has {len(given):,} {what}, and may have at most {count:,}"
            raise ValueError(coded("too_long", text, actual_length=len(given), max_length=count))
        return given

    return check


class KnownFields(BaseModel):
    """Refuses unknown fields."""

    model_config = ConfigDict(extra="forbid")

    _refuse_too_many = model_validator(mode="before")(staticmethod(at_most(100, "fields")))


class Input(KnownFields):
    """Part of a request. Also refuses values that a database could not hold."""

    model_config = ConfigDict(strict=True)

    answered_by: ClassVar[type[BaseModel] | None] = None
    """The fields that only this answer has are read-only: ignored, so that it can be sent back."""

    @model_validator(mode="before")
    @classmethod
    def _drop_read_only(cls, given: Any) -> Any:
        if cls.answered_by is None or not isinstance(given, dict):
            return given
        read_only = _fields_only_in(cls.answered_by, cls)
        if read_only.isdisjoint(given):
            return given
        return {name: value for name, value in given.items() if name not in read_only}

    @field_validator("*", mode="before")
    @classmethod
    def _refuse_unstorable(cls, value: Any) -> Any:
        if isinstance(value, str):  # as most are, and an import checks millions
            if not value.isascii() or "\0" in value:
                check_storable(value)
            return value
        if isinstance(value, dict):
            with suppress(TypeError, ValueError):  # a file's other columns are all sound strings
                check_storable("".join([*value, *value.values()]))
                return value
        for level in json_levels(value):
            for item in level:
                if isinstance(item, str):
                    check_storable(item)
                elif isinstance(item, float) and not math.isfinite(item):
                    raise ValueError(
                        coded("finite_number", "Holds NaN or an infinite number. Use null")
                    )
        return value


@cache
def _fields_only_in(model: type[BaseModel], other: type[BaseModel]) -> set[str]:
    return model.model_fields.keys() - other.model_fields.keys()


class Output(BaseModel):
    """Part of an answer, which can be read off a table row. Every field is always sent."""

    model_config = ConfigDict(
        from_attributes=True, json_schema_serialization_defaults_required=True
    )


class ElementRead(Output):
    text: str = Field(examples=["王某文"])
    type: str = Field(examples=["person"])


def storable(text: str) -> str:
    """A key in a JSON file can hold half of a character."""
    return text.encode(errors="replace").decode()


def quotable(value: Any) -> Any:
    """Short, and fit for JSON: a user's name may have any length."""
    if isinstance(value, str):
        return storable(value[:_LONGEST_QUOTED])
    if isinstance(value, list):
        return [quotable(each) for each in value[:_MOST_QUOTED]]
    if isinstance(value, dict):
        return {name: quotable(each) for name, each in value.items()}
    return value


class MessageCause(Output):
    """What an English message says, for a client that has its own words."""

    code: str = Field(examples=["greater_than_equal"])
    field: Annotated[str | None, AfterValidator(quotable)] = Field(
        description="The field at fault, or the one to change.", examples=["n_clusters"]
    )
    values: Annotated[dict[str, Any], AfterValidator(quotable)] = Field(
        description="The names and figures in the message.", examples=[{"ge": 1}]
    )

    @classmethod
    def of(cls, message: Coded) -> Self:
        return cls(**message.causes[0])


Causes = Annotated[
    list[MessageCause],
    Field(exclude_if=lambda causes: not causes, description="Left out if `code` says it all."),
]


class Failure(Output):
    """Why one document or one job failed."""

    code: str
    detail: str
    causes: Causes = []

    @classmethod
    def of(cls, code: str, detail: str) -> Self:
        fields = {"code": code, "detail": storable(detail), "causes": causes_of(detail)}
        return cls.model_validate(fields)


def json_levels(value: Any) -> Iterator[list[Any]]:
    """The keys and values at each depth of a JSON value. No recursion, as users set the depth."""
    level = [value]
    while level:
        yield level
        below: list[Any] = []
        for item in level:
            if isinstance(item, dict):
                below += [*item, *item.values()]
            elif isinstance(item, list):
                below += item
        level = below


def canonical_json(value: Any) -> bytes:
    return _CANONICAL.encode(value).encode()


def digest(value: Any) -> str:
    return hashlib.sha256(canonical_json(value)).hexdigest()


def describe_errors(errors: Sequence[Any]) -> Coded:
    """Pydantic's errors as sentences, such as `elements[0].type: Field required.`"""
    sentences, causes = [], []
    for error in errors[:_ERRORS_SHOWN]:
        steps = (f"[{step}]" if isinstance(step, int) else f".{step[:80]}" for step in error["loc"])
        place = "".join(steps).removeprefix(".")
        message = _PLAINER_MESSAGES.get(error["type"], error["msg"].removeprefix("Value error, "))
        sentences.append(f"{place}: {message}." if place else f"{message}.")
        causes += causes_of(_own_message(error), within="" if place == "body" else place)
    if len(errors) > _ERRORS_SHOWN:
        sentences.append(f"And {len(errors) - _ERRORS_SHOWN} more.")
    return with_causes(" ".join(sentences), causes)


def _own_message(error: Any) -> Coded:
    """As our validator raised it, or else under Pydantic's type, with the bounds that it names."""
    context = error.get("ctx", {})
    raised = next(iter(getattr(context.get("error"), "args", ())), None)
    if isinstance(raised, Coded):
        return raised
    bounds = {name: value for name, value in context.items() if isinstance(value, int | float)}
    return coded(error["type"], error["msg"], None, **bounds)
