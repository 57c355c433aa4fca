from typing import Any

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from casetrace.jobs.tables import Job, Training


class Matcher(Training):
    """Users know it by its `name`, which can be used again. The job's `id` never is."""

    __tablename__ = "matchers"
    __mapper_args__ = {"polymorphic_identity": "matcher"}  # noqa: RUF012

    key: Mapped[int] = mapped_column(ForeignKey(Job.key, ondelete="CASCADE"), primary_key=True)
    name: Mapped[str] = mapped_column(unique=True)

    # Its sources: pair sets, or a corpus and a run. Not foreign keys, as it outlives them.
    pair_sets: Mapped[list[Any]]
    corpus: Mapped[str | None]
    run_id: Mapped[str | None]

    threshold: Mapped[float | None]
    pair_counts: Mapped[dict[str, Any] | None]
