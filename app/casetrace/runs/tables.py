from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import ForeignKey, ForeignKeyConstraint, Index, select
from sqlalchemy.orm import Mapped, column_property, mapped_column, relationship

from casetrace.corpora.tables import Corpus
from casetrace.db.tables import Table
from casetrace.documents.tables import Document
from casetrace.jobs.tables import Job, Training


class Run(Training):
    __tablename__ = "runs"
    __mapper_args__ = {"polymorphic_identity": "run"}  # noqa: RUF012

    key: Mapped[int] = mapped_column(ForeignKey(Job.key, ondelete="CASCADE"), primary_key=True)
    corpus_key: Mapped[int] = mapped_column(ForeignKey(Corpus.key), index=True)
    corpus: Mapped[Corpus] = relationship(foreign_keys=corpus_key)

    method: Mapped[str]
    granularity: Mapped[float]
    since: Mapped[datetime | None]
    until: Mapped[datetime | None]
    activate: Mapped[bool | None]  # None: decided when the run succeeds
    requested_n_clusters: Mapped[int | None]

    n_documents: Mapped[int | None]  # set when the list of documents is fixed
    n_clusters: Mapped[int | None]
    topics: Mapped[list[Any]] = mapped_column(default=list, deferred=True)
    lexicon: Mapped[bytes | None] = mapped_column(deferred=True)  # null in a run of 0.1.0
    stamp: Mapped[str | None]  # of the features that it was learned from

    @property
    def active(self) -> bool:
        return self.corpus.active_run_id == self.id


class Verdict(NamedTuple):
    """What a run made of one version of a document."""

    version: int
    cluster: int | None
    confidence: float | None


class Assignment(Table):
    """A document of a run. The row is made when the run first starts and filled in at its end."""

    __tablename__ = "assignments"
    __table_args__ = (Index(None, "run_key", "cluster", "document_key"),)

    run_key: Mapped[int] = mapped_column(ForeignKey(Run.key, ondelete="CASCADE"), primary_key=True)
    document_key: Mapped[int] = mapped_column(
        ForeignKey(Document.key, ondelete="CASCADE"), primary_key=True, index=True
    )
    document_version: Mapped[int]
    cluster: Mapped[int | None]
    confidence: Mapped[float | None]

    document_id: Mapped[str] = column_property(
        select(Document.id).where(Document.key == document_key).scalar_subquery()
    )


class Representative(Table):
    """The only place where a run quotes a document, so the quote goes when the document does."""

    __tablename__ = "representatives"
    __table_args__ = (
        ForeignKeyConstraint(
            ["run_key", "cluster"], ["clusters.run_key", "clusters.cluster"], ondelete="CASCADE"
        ),
    )

    run_key: Mapped[int] = mapped_column(primary_key=True)
    cluster: Mapped[int] = mapped_column(primary_key=True)
    rank: Mapped[int] = mapped_column(primary_key=True)
    document_key: Mapped[int] = mapped_column(
        ForeignKey(Document.key, ondelete="CASCADE"), index=True
    )
    title: Mapped[str]

    id: Mapped[str] = column_property(
        select(Document.id).where(Document.key == document_key).scalar_subquery()
    )


class Cluster(Table):
    __tablename__ = "clusters"

    run_key: Mapped[int] = mapped_column(ForeignKey(Run.key, ondelete="CASCADE"), primary_key=True)
    cluster: Mapped[int] = mapped_column(primary_key=True)
    size: Mapped[int]
    first_published_at: Mapped[datetime | None]
    last_published_at: Mapped[datetime | None]
    keywords: Mapped[list[Any]]
    elements: Mapped[list[Any]]

    representatives: Mapped[list[Representative]] = relationship(
        order_by=Representative.rank, cascade="all, delete-orphan", passive_deletes=True
    )

    @property
    def name(self) -> str:
        return self.representatives[0].title
