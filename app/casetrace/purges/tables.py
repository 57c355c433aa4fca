from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from casetrace.corpora.tables import Corpus
from casetrace.jobs.tables import Job


class Purge(Job):
    """Deletes the documents that pass all of its filters."""

    __tablename__ = "purges"
    __mapper_args__ = {"polymorphic_identity": "purge"}  # noqa: RUF012

    key: Mapped[int] = mapped_column(ForeignKey(Job.key, ondelete="CASCADE"), primary_key=True)
    corpus_key: Mapped[int] = mapped_column(ForeignKey(Corpus.key), index=True)
    corpus: Mapped[Corpus] = relationship(foreign_keys=corpus_key)

    last_document_key: Mapped[int]  # documents that come after the request are spared
    source: Mapped[str | None]
    import_id: Mapped[str | None]  # of the import that created them
    until: Mapped[datetime | None]
    deleted: Mapped[int] = mapped_column(default=0)  # written with each batch
    document_ids: Mapped[list[Any] | None] = mapped_column(deferred=True)

    @property
    def result(self) -> dict[str, int]:
        return {"deleted": self.deleted}
