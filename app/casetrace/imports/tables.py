from typing import Any

from sqlalchemy import ColumnElement, ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from casetrace.corpora.tables import Corpus
from casetrace.jobs.tables import Job
from casetrace.pairs.tables import PairSet

Destination = Corpus | PairSet


class Import(Job):
    """It goes to a corpus or to a pair set, whose row is locked before this one."""

    __tablename__ = "imports"
    __mapper_args__ = {"polymorphic_identity": "import"}  # noqa: RUF012

    key: Mapped[int] = mapped_column(ForeignKey(Job.key, ondelete="CASCADE"), primary_key=True)
    corpus_key: Mapped[int | None] = mapped_column(ForeignKey(Corpus.key), index=True)
    pair_set_key: Mapped[int | None] = mapped_column(ForeignKey(PairSet.key), index=True)
    corpus: Mapped[Corpus | None] = relationship(foreign_keys=corpus_key)
    pair_set: Mapped[PairSet | None] = relationship()

    file_name: Mapped[str]
    file_bytes: Mapped[int]
    dry_run: Mapped[bool]
    options: Mapped[dict[str, Any]]  # the form's other fields
    timezone: Mapped[str | None]  # the corpus's at the request, so every attempt reads dates alike
    marks_documents: Mapped[bool] = mapped_column(default=True)  # with its key, as 0.1.0 did not
    # Written with each batch. Its `rows` is where the next attempt goes on.
    result: Mapped[dict[str, Any]] = mapped_column(default=dict)

    @classmethod
    def goes_to(cls, destination: Destination) -> ColumnElement[bool]:
        column = cls.corpus_key if isinstance(destination, Corpus) else cls.pair_set_key
        return column == destination.key
