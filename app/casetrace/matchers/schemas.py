from typing import Any, Self

from pydantic import ConfigDict, Field, model_validator

from casetrace.core.schemas import ElementRead, KnownFields, Name, Output, Unchecked
from casetrace.jobs.schemas import TrainingCreate, TrainingRead
from casetrace.pairs.schemas import TextPair
from casetrace.pairs.tables import Split
from casetrace_models import Conflict


class MatcherPreset(Output):
    name: str
    params: dict[str, Any]


class MatcherOptions(Output):
    presets: list[MatcherPreset]
    params_schema: dict[str, Any] = Field(description="The JSON Schema of a matcher's `params`.")


class PairMetrics(Output):
    """One is null where it is undefined, as `auc` is for a split with one label."""

    accuracy: float | None
    precision: float | None
    recall: float | None
    f1: float | None
    auc: float | None


class MatcherRead(TrainingRead):
    """`threshold`, `metrics` and `pair_counts` are null until it has succeeded."""

    id: str = Field(validation_alias="name", description="The name.")
    name: str
    pair_sets: list[str] = Field(description="Empty if its pairs were mined from a corpus.")
    corpus: str | None
    run_id: str | None = Field(description="The run whose clusters its pairs were mined from.")
    threshold: float | None = Field(description="The lowest score that is a match.")
    metrics: dict[Split, PairMetrics] | None
    pair_counts: dict[Split, int] | None


class MatcherCreate(TrainingCreate):
    """Give either `pair_sets` or `corpus`."""

    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {"name": "same-question", "pair_sets": ["questions"]},
                {"name": "same-case", "corpus": "news"},
            ]
        }
    )
    answered_by = MatcherRead

    name: Name
    pair_sets: list[Name] = Field(
        default=[], max_length=100, description="Labelled pairs, pooled split by split."
    )
    corpus: Name | None = Field(default=None, description="Mine pairs from its active run.")

    @model_validator(mode="after")
    def _require_one_source(self) -> Self:
        if bool(self.pair_sets) == bool(self.corpus):
            raise ValueError("Give either pair_sets, with one name or more, or corpus")
        if len(set(self.pair_sets)) < len(self.pair_sets):
            raise ValueError("pair_sets names a set twice")
        return self


class ScoreRequest(KnownFields):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {"pairs": [{"text_a": "榆泊警方通报养老诈骗案", "text_b": "榆泊养老诈骗案开庭"}]}
            ]
        },
    )

    # Checked later, off the event loop.
    pairs: list[Unchecked[TextPair]]


class SharedEvidence(Output):
    elements: list[ElementRead]
    words: list[str] = Field(description="Up to ten, the weightiest first.")


class PairScore(Output):
    score: float = Field(description="0 to 1, and the same with the texts swapped.")
    match: bool = Field(description="Whether the score reaches the matcher's `threshold`.")
    shared: SharedEvidence = Field(description="What both texts have.")
    conflicts: list[Conflict] = Field(
        description="Where the texts differ. Never `time`, as they come with no dates."
    )


class Scores(Output):
    items: list[PairScore] = Field(description="In the order of the request.")
