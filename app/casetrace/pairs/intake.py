"""Checks incoming pairs, whether they are to be stored or scored."""

from collections.abc import Sequence
from typing import TypeVar

from pydantic import ValidationError

from casetrace.core.errors import Invalid, LimitExceeded, check_text_length
from casetrace.core.schemas import describe_errors
from casetrace.core.settings import Settings
from casetrace.pairs.schemas import TextPair

P = TypeVar("P", bound=TextPair)


def admit(schema: type[P], given: object, settings: Settings) -> P:
    """Raises `Invalid`, naming the field at fault."""
    try:
        pair = schema.model_validate(given)
    except ValidationError as error:
        raise Invalid("invalid_request", describe_errors(error.errors())) from None
    check_text_length("text_a", pair.text_a, settings.max_text_characters)
    check_text_length("text_b", pair.text_b, settings.max_text_characters)
    return pair


def admit_request(schema: type[P], given: Sequence[object], settings: Settings) -> list[P]:
    """All of a request's pairs, or an error with the position of the first bad one."""
    if len(given) > settings.max_request_pairs:
        what = f"The request has {len(given):,} pairs"
        raise LimitExceeded(what, settings.max_request_pairs, "max_request_pairs")
    pairs: list[P] = []
    for position, item in enumerate(given):
        try:
            pairs.append(admit(schema, item, settings))
        except Invalid as error:
            raise error.within(f"pairs[{position}]") from None
    return pairs
