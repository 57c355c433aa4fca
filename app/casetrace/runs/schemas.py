from datetime import datetime
from typing import Any

from pydantic import AliasPath, ConfigDict, Field

from casetrace.core.schemas import Input, Output, ShortText
from casetrace.jobs.schemas import TrainingCreate, TrainingRead

DEFAULT_METHOD = "fusion"


class PresetRead(Output):
    name: str
    needs_n_clusters: bool
    params: dict[str, Any]


class MethodRead(Output):
    name: str
    description: str
    presets: list[PresetRead]
    params_schema: dict[str, Any] = Field(description="The JSON Schema of a run's `params`.")


class RunRead(TrainingRead):
    corpus: str = Field(validation_alias=AliasPath("corpus", "name"))
    active: bool
    method: str
    granularity: float
    since: datetime | None
    until: datetime | None
    requested_n_clusters: int | None
    n_documents: int | None = Field(description="Null until the run has started.")
    n_clusters: int | None = Field(description="Null until the run has succeeded.")


class RunCreate(TrainingCreate):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [{}, {"method": "kmeans", "n_clusters": 20, "since": "2025-01-01"}]
        }
    )
    answered_by = RunRead

    method: ShortText = Field(default=DEFAULT_METHOD, description="One of `GET /v1/methods`.")
    n_clusters: int | None = Field(default=None, ge=1, description="Left out, the method finds it.")
    granularity: float = Field(
        default=0.5, ge=0, le=1, description="0 for broad cases, 1 for narrow."
    )
    since: ShortText | None = Field(
        default=None, description="Only documents published at or after this time."
    )
    until: ShortText | None = Field(
        default=None, description="Only documents published before this time."
    )
    activate: bool | None = Field(
        default=None,
        description="Make this the active run when it succeeds. Left out, that happens if there "
        "is none, or if this request is the active run's but for seed and dates.",
    )


class AssignmentRead(Output):
    document_id: str
    cluster: int | None = Field(description="Null for a document that was left alone.")
    confidence: float


class ElementCount(Output):
    text: str = Field(examples=["王某文"])
    type: str = Field(examples=["person"])
    count: int
    aliases: list[str] = Field(default=[], description="Its other forms.", examples=[["王某"]])


class RepresentativeRead(Output):
    id: str
    title: str = Field(description="The document's title, or else its first sentence.")


class ClusterRead(Output):
    cluster: int
    size: int
    name: str = Field(examples=["骗取三千余名老人投资款，王某文被判无期"])
    keywords: list[str] = Field(examples=[["养老", "集资"]])
    elements: list[ElementCount]
    representatives: list[RepresentativeRead]
    first_published_at: datetime | None
    last_published_at: datetime | None


class TopicRead(Output):
    topic: int
    words: list[str]


class Metrics(Output):
    """`acc` and the scores after it are null when no document has a label."""

    n_documents: int
    n_clusters: int
    n_alone: int
    n_labelled: int
    silhouette: float | None
    acc: float | None = None
    nmi: float | None = None
    ari: float | None = None
    jaccard: float | None = None
    fmi: float | None = None
    bcubed: float | None = None


class AutoRun(Input):
    """When workers retrain by themselves. They also start the first run."""

    after_documents: int | None = Field(
        default=None, ge=1, le=10**9, description="After this many new documents."
    )
    every_seconds: float | None = Field(
        default=None, ge=1, le=10**10, description="This long after the last."
    )
    window_days: float | None = Field(
        default=None,
        gt=0,
        le=36_500,
        description="Train only on this many days before the newest report.",
    )
    request: RunCreate | None = Field(
        default=None, description="Left out, the active run's, or else `{}`."
    )
