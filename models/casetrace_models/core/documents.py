"""What the library is given. There is no field for a label, so none can reach training."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from casetrace_models.core.errors import DataError


class Element(NamedTuple):
    """Something that identifies a case: a person, place, organization, charge or topic."""

    text: str
    type: str


@dataclass(frozen=True, kw_only=True, slots=True)
class Document:
    """One report or post. `id` is needed only so that another's `repost_of` can name it."""

    text: str = ""
    title: str = ""
    id: str | None = None
    repost_of: str | None = None
    published_at: datetime | None = None
    elements: tuple[Element, ...] = ()


def as_documents(items: Iterable[str | Document]) -> list[Document]:
    if isinstance(items, str | Document):
        raise DataError("Pass a list of documents, not a single one.")
    documents = [Document(text=item) if isinstance(item, str) else item for item in items]
    for position, document in enumerate(documents):
        if not isinstance(document, Document):
            raise DataError(
                f"Document {position} is a {type(document).__name__}, not a str or a Document."
            )
        for field, value in (("title", document.title), ("text", document.text)):
            if not isinstance(value, str):
                raise DataError(f"The {field} of document {position} is {value!r}, not a str.")
        if not isinstance(document.published_at, datetime | None):
            raise DataError(
                f"The published_at of document {position} is {document.published_at!r}, "
                "not a datetime."
            )
    return documents
