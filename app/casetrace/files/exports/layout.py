"""What an export holds, in any format."""

from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Protocol
from zoneinfo import ZoneInfo

from casetrace.core.counts import COUNTS

DOCUMENTS_SHEET = "Documents"
_TELLING_COLUMNS = (
    *("id", "title", "text", "published_at", "source", "author", "url"),
    *("repost_of", "label", "elements", "metadata"),
)
_TELLING_SET = frozenset(_TELLING_COLUMNS)
DOCUMENT_COLUMNS = (*_TELLING_COLUMNS, "comment_of", "engagement")
RESULT_COLUMNS = frozenset(
    {"cluster", "cluster_name", "confidence", "case_id", "case_name", "assignment", "received_at"}
)
"""They say what casetrace made of a document, so an export is imported without them."""


def are_export_columns(columns: Set[str]) -> bool:
    """The exports of every release have the telling ones."""
    return columns >= _TELLING_SET


class ExportedDocument(Protocol):
    """A `NewDocument`, a stored `Document`, or a query's row with the same columns."""

    @property
    def id(self) -> str: ...
    @property
    def user_metadata(self) -> dict[str, Any]: ...
    @property
    def engagement(self) -> dict[str, Any] | None: ...


@dataclass(frozen=True)
class Grouping:
    """What the documents are sorted into."""

    sheet: str
    group_columns: tuple[str, ...]
    document_columns: tuple[str, ...]
    """Some of `RESULT_COLUMNS`."""


CLUSTERS = Grouping(
    sheet="Clusters",
    group_columns=(
        *("cluster", "size", "name", "keywords", "elements"),
        *("first_published_at", "last_published_at"),
    ),
    document_columns=("cluster", "cluster_name", "confidence"),
)
CASES = Grouping(
    sheet="Cases",
    group_columns=(
        "case_id",
        "size",
        "distinct_size",
        *CLUSTERS.group_columns[2:],
        "comment_count",
    ),
    document_columns=("case_id", "case_name", "assignment", "confidence"),
)


@dataclass(frozen=True, kw_only=True)
class Export:
    """Each iterable is read once, `groups` first. Times are written in `timezone`."""

    documents: Iterable[tuple[ExportedDocument, Mapping[str, Any]]]
    """Each with its values for the grouping's `document_columns`."""
    groups: Iterable[Mapping[str, Any]]
    """Values for the grouping's `group_columns`. Only xlsx has a place for them."""
    timezone: str
    grouping: Grouping = CLUSTERS

    @property
    def columns(self) -> tuple[str, ...]:
        return (DOCUMENT_COLUMNS[0], *self.grouping.document_columns, *DOCUMENT_COLUMNS[1:])

    def document_records(self) -> Iterator[dict[str, Any]]:
        """JSON values by column."""
        for document, result in self.documents:
            counts = document.engagement and dict.fromkeys(COUNTS) | document.engagement
            given = {"metadata": document.user_metadata, "engagement": counts, **result}
            yield {
                column: self._as_json(
                    given[column] if column in given else getattr(document, column)
                )
                for column in self.columns
            }

    def group_records(self) -> Iterator[dict[str, Any]]:
        for group in self.groups:
            yield {column: self._as_json(group[column]) for column in self.grouping.group_columns}

    def _as_json(self, value: Any) -> Any:
        if isinstance(value, datetime):
            return value.astimezone(ZoneInfo(self.timezone)).isoformat()
        return value
