"""Imports."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "imports",
        sa.Column("key", INTEGER, nullable=False),
        sa.Column("corpus_key", INTEGER, nullable=True),
        sa.Column("pair_set_key", INTEGER, nullable=True),
        sa.Column("file_name", sa.Text(), nullable=False),
        sa.Column("file_bytes", INTEGER, nullable=False),
        sa.Column("dry_run", sa.Boolean(), nullable=False),
        sa.Column("options", sa.JSON(), nullable=False),
        sa.Column("timezone", sa.Text(), nullable=True),
        sa.Column("result", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["key"], ["jobs.key"], name="fk_imports_key", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["corpus_key"], ["corpora.key"], name="fk_imports_corpus_key"),
        sa.ForeignKeyConstraint(
            ["pair_set_key"], ["pair_sets.key"], name="fk_imports_pair_set_key"
        ),
        sa.PrimaryKeyConstraint("key", name="pk_imports"),
    )
    op.create_index("ix_imports_corpus_key", "imports", ["corpus_key"])
    op.create_index("ix_imports_pair_set_key", "imports", ["pair_set_key"])
