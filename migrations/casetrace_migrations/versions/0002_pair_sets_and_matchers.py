"""Pair sets, their pairs, and matchers."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "pair_sets",
        sa.Column("key", INTEGER, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("label_counts", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("key", name="pk_pair_sets"),
        sa.UniqueConstraint("name", name="uq_pair_sets_name"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "pairs",
        sa.Column("key", INTEGER, nullable=False),
        sa.Column("pair_set_key", INTEGER, nullable=False),
        sa.Column("identity", sa.Text(), nullable=False),
        sa.Column("split", sa.Text(), nullable=False),
        sa.Column("label", INTEGER, nullable=False),
        sa.Column("text_a", sa.Text(), nullable=False),
        sa.Column("text_b", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["pair_set_key"], ["pair_sets.key"], name="fk_pairs_pair_set_key", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("key", name="pk_pairs"),
        sa.UniqueConstraint("pair_set_key", "identity", name="uq_pairs_pair_set_key_identity"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_pairs_pair_set_key_key", "pairs", ["pair_set_key", "key"])
    op.create_table(
        "matchers",
        sa.Column("key", INTEGER, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("pair_sets", sa.JSON(), nullable=False),
        sa.Column("corpus", sa.Text(), nullable=True),
        sa.Column("run_id", sa.Text(), nullable=True),
        sa.Column("preset", sa.Text(), nullable=False),
        sa.Column("seed", INTEGER, nullable=False),
        sa.Column("requested_device", sa.Text(), nullable=False),
        sa.Column("requested_params", sa.JSON(), nullable=False),
        sa.Column("params", sa.JSON(), nullable=False),
        sa.Column("device", sa.Text(), nullable=True),
        sa.Column("threshold", sa.Double(), nullable=True),
        sa.Column("metrics", sa.JSON(), nullable=True),
        sa.Column("pair_counts", sa.JSON(), nullable=True),
        sa.Column("stage_seconds", sa.JSON(), nullable=False),
        sa.Column("loss_history", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["key"], ["jobs.key"], name="fk_matchers_key", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("key", name="pk_matchers"),
        sa.UniqueConstraint("name", name="uq_matchers_name"),
    )
