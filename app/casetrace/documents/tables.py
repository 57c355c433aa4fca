from datetime import datetime
from typing import Any, Literal

from sqlalchemy import ForeignKey, Index, Text, UniqueConstraint, case, column, select, table
from sqlalchemy.orm import Mapped, column_property, mapped_column

from casetrace.core.times import now
from casetrace.corpora.tables import Corpus
from casetrace.db.tables import NEVER_REUSE_KEYS, Table

AssignmentState = Literal["assigned", "pinned", "none", "pending"]
PinnedBy = Literal["move", "keywords", "group"]

# By name, as the tables of cases are built on this one.
_memberships = table(
    "memberships", *map(column, ("document_key", "case_key", "assignment", "move_key"))
)
_corrections = table("corrections", column("key"), column("type", Text))
_cases = table("cases", column("key"), column("id", Text))
_PINNED_BY = case(
    (_memberships.c.move_key.is_(None), "group"),
    (_corrections.c.type == "known_case", "keywords"),
    else_="move",
)
_IS_COMMENT = column("comment_of").is_not(None)


class Document(Table):
    __tablename__ = "documents"
    __table_args__ = (
        UniqueConstraint("corpus_key", "id"),
        Index(None, "corpus_key", "key"),
        Index(None, "corpus_key", "published_at"),
        Index(None, "repost_of", postgresql_using="hash"),  # which takes a value of any length
        Index(
            None, "corpus_key", "comment_of", sqlite_where=_IS_COMMENT, postgresql_where=_IS_COMMENT
        ),
        NEVER_REUSE_KEYS,
    )

    key: Mapped[int] = mapped_column(primary_key=True)
    corpus_key: Mapped[int] = mapped_column(ForeignKey(Corpus.key, ondelete="CASCADE"))
    id: Mapped[str]
    version: Mapped[int] = mapped_column(default=1)  # raised when what training reads changes
    received_at: Mapped[datetime] = mapped_column(default=now)
    published_at: Mapped[datetime | None]
    source: Mapped[str | None]
    author: Mapped[str | None]
    url: Mapped[str | None]
    repost_of: Mapped[str | None]
    comment_of: Mapped[str | None]  # any other document is a report
    engagement: Mapped[dict[str, Any] | None]  # only the counts that are known
    label: Mapped[str | None]
    import_key: Mapped[int | None]  # of the import that created it
    # The long columns come last, as SQLite reads a row from its start.
    elements: Mapped[list[Any]]
    user_metadata: Mapped[dict[str, Any]]  # SQLAlchemy has taken the name `metadata`
    title: Mapped[str | None]
    text: Mapped[str | None]
    search_text: Mapped[str] = mapped_column(deferred=True)  # title and text, folded

    assignment: Mapped[str] = column_property(
        select(_memberships.c.assignment)
        .where(_memberships.c.document_key == key)
        .correlate_except(_memberships)
        .scalar_subquery()
    )
    case_id: Mapped[str | None] = column_property(
        select(_cases.c.id)
        .where(_cases.c.key == _memberships.c.case_key, _memberships.c.document_key == key)
        .correlate_except(_cases, _memberships)
        .scalar_subquery()
    )
    pinned_by: Mapped[str | None] = column_property(
        select(_PINNED_BY)
        .outerjoin_from(_memberships, _corrections, _corrections.c.key == _memberships.c.move_key)
        .where(_memberships.c.document_key == key, _memberships.c.assignment == "pinned")
        .correlate_except(_corrections, _memberships)
        .scalar_subquery()
    )


class FileId(Table):
    """The id that a file gave a document that is stored under another. The latest file wins."""

    __tablename__ = "file_ids"

    corpus_key: Mapped[int] = mapped_column(
        ForeignKey(Corpus.key, ondelete="CASCADE"), primary_key=True
    )
    file_id: Mapped[str] = mapped_column(primary_key=True)
    document_key: Mapped[int] = mapped_column(
        ForeignKey(Document.key, ondelete="CASCADE"), index=True
    )


class UnreadableDocument(Table):
    """One that made the text code fail. It is tried again at an edit, and when a worker starts."""

    __tablename__ = "unreadable_documents"

    document_key: Mapped[int] = mapped_column(
        ForeignKey(Document.key, ondelete="CASCADE"), primary_key=True
    )
