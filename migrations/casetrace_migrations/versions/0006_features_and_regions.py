"""Versioned features in place of signatures; lexicons, aliases and regions."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    # Version 1 makes workers read each corpus again.
    _add("corpora", "features_version", INTEGER, "1")
    _add("corpora", "reread_to", INTEGER, "0")
    _add("corpora", "rereadings", INTEGER, "0")
    _add("corpora", "aliases", sa.JSON(), "{}")
    _add("cases", "region", sa.JSON(), "[]")
    _add("cases", "region_text", sa.Text(), "")
    op.add_column("runs", sa.Column("stamp", sa.Text()))
    op.add_column("runs", sa.Column("lexicon", sa.LargeBinary()))
    op.add_column("term_weights", sa.Column("lexicon", sa.LargeBinary()))

    features = op.create_table(
        "features",
        sa.Column("key", INTEGER, nullable=False),
        sa.Column("document_key", INTEGER, nullable=False),
        sa.Column("document_version", INTEGER, nullable=False),
        sa.Column("stamp", sa.Text(), nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["document_key"], ["documents.key"], name="fk_features_document_key", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("key", name="pk_features"),
        sa.UniqueConstraint("document_key", name="uq_features_document_key"),
        sqlite_autoincrement=True,
    )
    # A signature cannot be turned into features. Its empty row stands for them until they are made.
    old = sa.table("signatures", sa.column("document_key"), sa.column("document_version"))
    rows = sa.select(*old.c, sa.literal("1:"), sa.literal(b"", sa.LargeBinary()))
    op.execute(features.insert().from_select([*old.c.keys(), "stamp", "data"], rows))
    op.drop_table("signatures")


def _add(table: str, name: str, kind: sa.types.TypeEngine[Any], default: str) -> None:
    op.add_column(table, sa.Column(name, kind, nullable=False, server_default=default))
