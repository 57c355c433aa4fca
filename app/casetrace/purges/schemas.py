from datetime import datetime
from typing import Self

from pydantic import AliasPath, ConfigDict, Field, model_validator

from casetrace.core.schemas import Input, Output, ShortText
from casetrace.documents.schemas import DocumentIds
from casetrace.jobs.schemas import JobRead


class PurgeResult(Output):
    deleted: int = Field(description="So far, while it is running.")


class PurgeRead(JobRead):
    corpus: str = Field(validation_alias=AliasPath("corpus", "name"))
    source: str | None
    until: datetime | None
    import_id: str | None = Field(description="The import that it takes back.")
    result: PurgeResult


class PurgeCreate(Input):
    """A document must pass all the filters that are given."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"until": "2024-01-01"}]})

    document_ids: DocumentIds | None = Field(default=None, description="Unknown ones are ignored.")
    source: ShortText | None = None
    until: ShortText | None = Field(
        default=None, description="Only documents published before this time."
    )

    @model_validator(mode="after")
    def _require_filter(self) -> Self:
        if self.document_ids is None and self.source is None and self.until is None:
            raise ValueError(
                "Give document_ids, source or until. To delete everything, delete the corpus"
            )
        return self
