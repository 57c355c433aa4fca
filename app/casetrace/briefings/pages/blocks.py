"""What a page is made of, in any format. Its strings are plain text, which a writer escapes."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from casetrace.briefings.schemas import DayCount, Language


@dataclass(frozen=True)
class Citation:
    number: int


@dataclass(frozen=True)
class Label:
    """Fixed wording in bold, never a user's text."""

    text: str


Span = str | Label | Citation
Line = Sequence[Span]


@dataclass(frozen=True)
class Heading:
    text: str
    level: Literal[1, 2] = 1


@dataclass(frozen=True)
class Paragraph:
    line: Line
    style: Literal["body", "facts", "bullet", "remark"] = "body"


@dataclass(frozen=True)
class Column:
    name: str
    width: int
    """In percent of the page's."""
    numeric: bool = False


@dataclass(frozen=True)
class Table:
    columns: Sequence[Column]
    rows: Sequence[Sequence[Line]]


@dataclass(frozen=True)
class Chart:
    """Daily reports."""

    days: Sequence[DayCount]
    """Oldest first, and not all zero. Days that are left out had no reports."""
    marked_from: dt.date
    """Earlier days are only there for comparison."""
    caption: str
    description: str
    """For those who cannot see the picture."""
    table: Table
    """For a format that has no pictures."""
    table_caption: str


@dataclass(frozen=True)
class Source:
    number: int
    text: str
    address: str | None
    """Safe to link to."""
    identity: str
    """Gives the document's id, for a format that programs read."""


Block = Heading | Paragraph | Table | Chart | Source


@dataclass(frozen=True)
class Page:
    language: Language
    title: str
    subtitle: str
    full_title: str
    """Both on one line."""
    blocks: Sequence[Block]
