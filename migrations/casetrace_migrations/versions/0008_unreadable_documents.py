"""The documents that were set aside because the text code failed on them."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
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
