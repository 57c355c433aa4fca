from typing import Any, Self

from pydantic import (
    AliasChoices,
    AliasPath,
    ConfigDict,
    Field,
    TypeAdapter,
    ValidationError,
)

from casetrace.core.errors import Invalid
from casetrace.core.schemas import Input, MessageCause, Output, describe_errors
from casetrace.core.times import DEFAULT_TIMEZONE
from casetrace.corpora.schemas import Timezone
from casetrace.files import ReadOptions
from casetrace.files.names import unusable_choice
from casetrace.jobs.schemas import JobRead
from casetrace.pairs.tables import Split

_COLUMNS = TypeAdapter(dict[str, str | int | None])


class ReadForm(Input):
    model_config = ConfigDict(strict=False)  # a form holds only text

    encoding: str | None = Field(default=None, description="Left out, it is found.")
    sheet: str | None = Field(default=None, description="A workbook's sheet: name or number.")
    columns: str | None = Field(
        default=None,
        description="JSON: for a field, its column's name, dotted path or position from 1, "
        "or null for none.",
    )

    @classmethod
    def from_fields(cls, fields: dict[str, str]) -> Self:
        try:
            return cls.model_validate(fields)
        except ValidationError as error:
            raise Invalid("invalid_request", describe_errors(error.errors())) from None

    def read_options(self) -> ReadOptions:
        try:
            columns = _COLUMNS.validate_json(self.columns or "{}", strict=True)
        except ValidationError:
            raise unusable_choice(
                "columns: Give a JSON object with a column's name or position, or null, for each "
                'field, such as {"text": "body", "id": 2}.'
            ) from None
        return ReadOptions(encoding=self.encoding, sheet=self.sheet, columns=columns)


class PreviewForm(ReadForm):
    timezone: Timezone = Field(default=DEFAULT_TIMEZONE, description="For times that name no zone.")


class ImportForm(ReadForm):
    dry_run: bool = Field(default=False, description="Show what would be stored; store nothing.")


class PairImportForm(ImportForm):
    split: Split | None = Field(
        default=None, description="For rows that give none. Left out, the file's name gives it."
    )


class SkippedRow(Output):
    row: int
    reason: str
    cause: MessageCause | None = Field(
        default=None, description="Null if an earlier version stored it."
    )


class ImportResult(Output):
    """Of the rows that are done, however the import ends. The four counts add up to `rows`."""

    rows: int = 0
    created: int = 0
    updated: int = 0
    unchanged: int = 0
    skipped: int = 0
    displaced: int = Field(
        default=0, description="Rows that were given other ids, as theirs are other reports'."
    )
    total_rows: int | None = Field(default=None, description="In the whole file.")
    format: str | None = Field(
        default=None, examples=["csv", "workbook", "json", "jsonl", "feed", "text", "zip"]
    )
    encoding: str | None = None
    columns: dict[str, str] = Field(default={}, description="The column of each field.")
    column_names: list[str] = Field(default=[], description="All of the file's columns.")
    sheet: str | None = Field(default=None, description="The workbook's sheet that was read.")
    sheet_names: list[str] = Field(default=[], description="All of the workbook's sheets.")
    warnings: list[str] = Field(default=[])
    warning_causes: list[MessageCause] = Field(
        default=[], description="One for each warning, or none if an earlier version stored them."
    )
    problems: list[SkippedRow] = Field(default=[], description="The first skipped rows.")
    preview: list[dict[str, Any]] = Field(
        default=[], description="In a dry run, the first documents or pairs."
    )


def _name_of(field: str) -> Any:
    return Field(validation_alias=AliasChoices(AliasPath(field, "name"), field))


class ImportRead(JobRead):
    corpus: str | None = _name_of("corpus")
    pair_set: str | None = _name_of("pair_set")
    file_name: str
    file_bytes: int
    dry_run: bool
    peak_memory_bytes: int | None
    result: ImportResult
