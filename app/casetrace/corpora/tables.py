from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from casetrace.jobs.tables import Job
from casetrace.tables import NEVER_REUSE_KEYS, Table
from casetrace.times import now


class Corpus(Table):
    """Whoever changes a corpus's documents or runs locks this row first."""

    __tablename__ = "corpora"
    __table_args__ = NEVER_REUSE_KEYS

    key: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(unique=True)
    timezone: Mapped[str]
    document_count: Mapped[int] = mapped_column(default=0)
    active_run_id: Mapped[str | None] = mapped_column(ForeignKey(Job.id, ondelete="SET NULL"))
    created_at: Mapped[datetime] = mapped_column(default=now)
    description: Mapped[str | None]
    stop_words: Mapped[list[Any]]
    user_words: Mapped[list[Any]]
