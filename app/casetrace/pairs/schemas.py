from datetime import datetime
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field

from casetrace.core.errors import coded
from casetrace.core.schemas import Input, KnownFields, Name, Output, Unchecked, check_storable
from casetrace.pairs.tables import Split


def _check_text(text: str) -> str:
    if not text or text.isspace():
        raise ValueError(coded("empty_text", "The text is empty"))
    check_storable(text)
    return text


def _check_label(label: object) -> object:
    if isinstance(label, bool) or label not in (0, 1):  # in Python, true equals 1
        raise ValueError("Give the number 1 for a match or 0 for none")
    return int(label == 1)


Text = Annotated[str, Field(json_schema_extra={"minLength": 1}), AfterValidator(_check_text)]


class SplitCounts(Output):
    total: int
    label_0: int
    label_1: int


class PairSetRead(Output):
    name: str
    pair_count: int
    counts: dict[Split, SplitCounts]
    created_at: datetime


class PairSetCreate(Input):
    model_config = ConfigDict(json_schema_extra={"examples": [{"name": "questions"}]})
    answered_by = PairSetRead

    name: Name


class TextPair(KnownFields):
    # Not an `Input`, whose check of every field would take much of the time of scoring.
    model_config = ConfigDict(strict=True)

    text_a: Text
    text_b: Text


class PairWrite(TextPair):
    label: Annotated[Literal[0, 1], BeforeValidator(_check_label)] = Field(
        description="1 if the texts are about the same thing, 0 if not."
    )
    split: Split = "train"


class PairRead(Output):
    text_a: str
    text_b: str
    label: int
    split: Split


class PairBatch(KnownFields):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {
                    "pairs": [
                        {"text_a": "怎么提前还款", "text_b": "可以提前还清吗", "label": 1},
                        {"text_a": "怎么提前还款", "text_b": "如何改密码", "label": 0},
                    ]
                }
            ]
        },
    )

    # Checked later, off the event loop.
    pairs: list[Unchecked[PairWrite]]


class PairReceipt(Output):
    """The counts add up to the number of pairs in the request."""

    created: int
    updated: int = Field(description="Pairs that were there with the other label.")
    unchanged: int
