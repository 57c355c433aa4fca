from datetime import datetime
from typing import Any, Literal, get_args

from sqlalchemy import ForeignKey, Index, Text, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from casetrace.core.times import now
from casetrace.db.tables import NEVER_REUSE_KEYS, Table

Split = Literal["train", "dev", "test"]
SPLITS: tuple[Split, ...] = get_args(Split)


class PairSet(Table):
    """Whoever changes a set's pairs, or starts a matcher on it, locks this row first."""

    __tablename__ = "pair_sets"
    __table_args__ = NEVER_REUSE_KEYS

    key: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(unique=True)
    created_at: Mapped[datetime] = mapped_column(default=now)
    # For each split, the numbers of pairs with label 0 and with label 1.
    label_counts: Mapped[dict[str, Any]] = mapped_column(
        default=lambda: {split: [0, 0] for split in SPLITS}
    )

    @property
    def counts(self) -> dict[str, dict[str, int]]:
        return {
            split: {"total": zeros + ones, "label_0": zeros, "label_1": ones}
            for split, (zeros, ones) in self.label_counts.items()
        }

    @property
    def pair_count(self) -> int:
        return sum(map(sum, self.label_counts.values()))


class Pair(Table):
    __tablename__ = "pairs"
    __table_args__ = (
        UniqueConstraint("pair_set_key", "identity"),
        Index(None, "pair_set_key", "key"),
        NEVER_REUSE_KEYS,
    )

    key: Mapped[int] = mapped_column(primary_key=True)
    pair_set_key: Mapped[int] = mapped_column(ForeignKey(PairSet.key, ondelete="CASCADE"))
    identity: Mapped[str]  # see `posting.prepare_rows`
    split: Mapped[Split] = mapped_column(Text)
    label: Mapped[int]
    text_a: Mapped[str]
    text_b: Mapped[str]
