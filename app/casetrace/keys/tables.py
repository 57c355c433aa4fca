from datetime import datetime
from typing import Any

from sqlalchemy.orm import Mapped, mapped_column

from casetrace.core.times import now
from casetrace.db.tables import Table


class ApiKey(Table):
    """Never deleted: a revoked one keeps the service locked, and its name means only itself."""

    __tablename__ = "api_keys"

    key: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(unique=True)
    secret_digest: Mapped[str] = mapped_column(unique=True)
    read_only: Mapped[bool]
    corpora: Mapped[list[Any] | None]  # their names, as they need not exist yet; None for all
    created_at: Mapped[datetime] = mapped_column(default=now)
    revoked_at: Mapped[datetime | None]
