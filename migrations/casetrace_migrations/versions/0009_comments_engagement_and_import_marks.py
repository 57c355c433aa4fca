"""Comments, engagement, and what imports note of the documents that they create."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"

_NUMBER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.add_column("documents", sa.Column("comment_of", sa.Text))
    op.add_column("documents", sa.Column("engagement", sa.JSON))
    op.add_column("documents", sa.Column("import_key", _NUMBER))
    is_comment = sa.text("comment_of IS NOT NULL")
    op.create_index(
        "ix_documents_corpus_key_comment_of",
        "documents",
        ["corpus_key", "comment_of"],
        sqlite_where=is_comment,
        postgresql_where=is_comment,
    )

    op.add_column("memberships", _flag("is_comment"))
    op.drop_index("ix_memberships_case_key_published_at_document_key", "memberships")
    op.create_index(
        "ix_memberships_case_key_published_at_document_key_is_comment",
        "memberships",
        ["case_key", "published_at", "document_key", "is_comment"],
    )
    op.add_column("cases", sa.Column("comment_count", _NUMBER, nullable=False, server_default="0"))

    op.add_column("imports", _flag("marks_documents"))
    op.add_column("purges", sa.Column("import_id", sa.Text))
    op.create_table(
        "file_ids",
        sa.Column("corpus_key", _NUMBER, autoincrement=False),
        sa.Column("file_id", sa.Text),
        sa.Column("document_key", _NUMBER, nullable=False),
        *(
            sa.ForeignKeyConstraint(
                [column], [f"{table}.key"], name=f"fk_file_ids_{column}", ondelete="CASCADE"
            )
            for column, table in (("corpus_key", "corpora"), ("document_key", "documents"))
        ),
        sa.PrimaryKeyConstraint("corpus_key", "file_id", name="pk_file_ids"),
    )
    op.create_index("ix_file_ids_document_key", "file_ids", ["document_key"])


def _flag(name: str) -> sa.Column[bool]:
    return sa.Column(name, sa.Boolean, nullable=False, server_default=sa.false())
