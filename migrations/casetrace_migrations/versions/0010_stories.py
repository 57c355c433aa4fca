"""Cases' stories, and users' annotations. Workers tell the stories of the cases that exist."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"

_NUMBER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    for column in (
        sa.Column("story_version", _NUMBER, nullable=False, server_default="0"),
        sa.Column("automatic_short_name", sa.Text, nullable=False, server_default=""),
        sa.Column("latest_headline", sa.Text),
        sa.Column("started_at", sa.DateTime(timezone=True)),
        sa.Column("automatic_stage", sa.Text),
        sa.Column("milestone_times", sa.JSON, nullable=False, server_default="[]"),
        sa.Column("given_stage", sa.Text),
        sa.Column("tags", sa.JSON, nullable=False, server_default="[]"),
        sa.Column("note", sa.Text),
        sa.Column("muted", sa.Boolean, nullable=False, server_default=sa.false()),
        sa.Column("tag_text", sa.Text, nullable=False, server_default=""),
    ):
        op.add_column("cases", column)
    op.execute("UPDATE cases SET started_at = first_published_at")
    op.create_index("ix_cases_story_version_corpus_key", "cases", ["story_version", "corpus_key"])
    op.drop_index("ix_memberships_case_key_published_at_document_key_is_comment", "memberships")
    op.create_index(
        "ix_memberships_by_date",
        "memberships",
        ["case_key", "published_at", "document_key", "is_comment", "copy_key"],
    )
    op.add_column("case_profiles", sa.Column("chronicle", sa.LargeBinary))
    op.add_column("corrections", sa.Column("annotation", sa.JSON))
    op.add_column("corrections", sa.Column("overridden_keys", sa.JSON))
