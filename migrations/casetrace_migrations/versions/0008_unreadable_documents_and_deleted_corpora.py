"""Documents that were set aside as unreadable, and corpora that are being deleted."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column(
        "corpora", sa.Column("deleted", sa.Boolean, nullable=False, server_default=sa.false())
    )
    op.create_table(
        "unreadable_documents",
        sa.Column(
            "document_key",
            sa.BigInteger().with_variant(sa.Integer(), "sqlite"),
            autoincrement=False,
        ),
        sa.ForeignKeyConstraint(
            ["document_key"],
            ["documents.key"],
            name="fk_unreadable_documents_document_key",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("document_key", name="pk_unreadable_documents"),
    )
