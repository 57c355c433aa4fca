"""Cases, their corrections and feed, and purges."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
TIME = sa.DateTime(timezone=True)


def upgrade() -> None:
    _extend_corpora()
    _create_tables()
    # Workers then build the cases of each corpus that has an active run.
    op.execute(
        """
        INSERT INTO memberships (
            document_key, corpus_key, published_at, assignment, due,
            silent, by_arrival, merge_pinned
        )
        SELECT documents.key, corpus_key, published_at,
            CASE WHEN active_run_id IS NULL THEN 'none' ELSE 'pending' END,
            active_run_id IS NOT NULL, false, false, false
        FROM documents JOIN corpora ON corpora.key = corpus_key
        """
    )
    op.execute("UPDATE corpora SET new_documents = document_count WHERE active_run_id IS NULL")


def _extend_corpora() -> None:
    op.add_column(
        "corpora", sa.Column("min_case_size", INTEGER, nullable=False, server_default="3")
    )
    op.add_column("corpora", sa.Column("retention_days", INTEGER, nullable=True))
    op.add_column("corpora", sa.Column("auto_run", sa.JSON(), nullable=True))
    op.add_column("corpora", sa.Column("retrained_at", TIME, nullable=True))
    for name in ("new_documents", "activations", "revision", "last_change", "last_pruned_change"):
        op.add_column("corpora", sa.Column(name, INTEGER, nullable=False, server_default="0"))


def _owned_by(table: str, column: str, owner: str) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint(
        [column], [owner], name=f"fk_{table}_{column}", ondelete="CASCADE"
    )


def _create_tables() -> None:
    op.create_table(
        "cases",
        sa.Column("key", INTEGER, nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("corpus_key", INTEGER, nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("merged_into_key", INTEGER, nullable=True),
        sa.Column("merged_by", sa.Text(), nullable=True),
        sa.Column("created_at", TIME, nullable=False),
        sa.Column("size", INTEGER, nullable=False),
        sa.Column("distinct_size", INTEGER, nullable=False),
        sa.Column("first_published_at", TIME, nullable=True),
        sa.Column("last_published_at", TIME, nullable=True),
        sa.Column("revision", INTEGER, nullable=False),
        sa.Column("described_size", INTEGER, nullable=False),
        sa.Column("outdated", sa.Boolean(), nullable=False),
        sa.Column("given_name", sa.Text(), nullable=True),
        sa.Column("automatic_name", sa.Text(), nullable=False),
        sa.Column("keywords", sa.JSON(), nullable=False),
        sa.Column("elements", sa.JSON(), nullable=False),
        sa.Column("search_text", sa.Text(), nullable=False),
        sa.Column("element_text", sa.Text(), nullable=False),
        _owned_by("cases", "corpus_key", "corpora.key"),
        _owned_by("cases", "merged_into_key", "cases.key"),
        sa.PrimaryKeyConstraint("key", name="pk_cases"),
        sa.UniqueConstraint("id", name="uq_cases_id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_cases_corpus_key_revision", "cases", ["corpus_key", "revision"])
    op.create_index(
        "ix_cases_corpus_key_status_last_published_at_key",
        "cases",
        ["corpus_key", "status", "last_published_at", "key"],
    )
    op.create_index(
        "ix_cases_corpus_key_status_size_key", "cases", ["corpus_key", "status", "size", "key"]
    )
    op.create_index("ix_cases_outdated_corpus_key", "cases", ["outdated", "corpus_key"])
    op.create_index("ix_cases_merged_into_key", "cases", ["merged_into_key"])
    op.create_table(
        "changes",
        sa.Column("corpus_key", INTEGER, nullable=False),
        sa.Column("seq", INTEGER, nullable=False),
        sa.Column("type", sa.Text(), nullable=False),
        sa.Column("at", TIME, nullable=False),
        sa.Column("cause", sa.Text(), nullable=False),
        sa.Column("case_id", sa.Text(), nullable=True),
        sa.Column("details", sa.JSON(), nullable=False),
        _owned_by("changes", "corpus_key", "corpora.key"),
        sa.PrimaryKeyConstraint("corpus_key", "seq", name="pk_changes"),
    )
    op.create_index("ix_changes_at", "changes", ["at"])
    op.create_table(
        "purges",
        sa.Column("key", INTEGER, nullable=False),
        sa.Column("corpus_key", INTEGER, nullable=False),
        sa.Column("last_document_key", INTEGER, nullable=False),
        sa.Column("source", sa.Text(), nullable=True),
        sa.Column("until", TIME, nullable=True),
        sa.Column("deleted", INTEGER, nullable=False),
        sa.Column("document_ids", sa.JSON(), nullable=True),
        sa.ForeignKeyConstraint(["corpus_key"], ["corpora.key"], name="fk_purges_corpus_key"),
        _owned_by("purges", "key", "jobs.key"),
        sa.PrimaryKeyConstraint("key", name="pk_purges"),
    )
    op.create_index("ix_purges_corpus_key", "purges", ["corpus_key"])
    op.create_table(
        "term_weights",
        sa.Column("corpus_key", INTEGER, nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        _owned_by("term_weights", "corpus_key", "corpora.key"),
        sa.PrimaryKeyConstraint("corpus_key", name="pk_term_weights"),
    )
    op.create_table(
        "case_profiles",
        sa.Column("case_key", INTEGER, nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        _owned_by("case_profiles", "case_key", "cases.key"),
        sa.PrimaryKeyConstraint("case_key", name="pk_case_profiles"),
    )
    op.create_table(
        "cluster_cases",
        sa.Column("run_key", INTEGER, nullable=False),
        sa.Column("cluster", INTEGER, nullable=False),
        sa.Column("case_key", INTEGER, nullable=False),
        sa.Column("activation", INTEGER, nullable=False),
        _owned_by("cluster_cases", "case_key", "cases.key"),
        _owned_by("cluster_cases", "run_key", "runs.key"),
        sa.PrimaryKeyConstraint("run_key", "cluster", name="pk_cluster_cases"),
    )
    op.create_index("ix_cluster_cases_case_key", "cluster_cases", ["case_key"])
    op.create_table(
        "corrections",
        sa.Column("key", INTEGER, nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("corpus_key", INTEGER, nullable=False),
        sa.Column("type", sa.Text(), nullable=False),
        sa.Column("created_at", TIME, nullable=False),
        sa.Column("key_name", sa.Text(), nullable=True),
        sa.Column("case_key", INTEGER, nullable=True),
        sa.Column("name", sa.Text(), nullable=True),
        sa.Column("merged_case_ids", sa.JSON(), nullable=False),
        _owned_by("corrections", "case_key", "cases.key"),
        _owned_by("corrections", "corpus_key", "corpora.key"),
        sa.PrimaryKeyConstraint("key", name="pk_corrections"),
        sa.UniqueConstraint("id", name="uq_corrections_id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_corrections_case_key", "corrections", ["case_key"])
    op.create_index("ix_corrections_corpus_key_key", "corrections", ["corpus_key", "key"])
    op.create_table(
        "former_homes",
        sa.Column("document_key", INTEGER, nullable=False),
        sa.Column("activation", INTEGER, nullable=False),
        sa.Column("document_version", INTEGER, nullable=False),
        sa.Column("case_key", INTEGER, nullable=False),
        sa.Column("confidence", sa.Double(), nullable=True),
        _owned_by("former_homes", "case_key", "cases.key"),
        _owned_by("former_homes", "document_key", "documents.key"),
        sa.PrimaryKeyConstraint("document_key", "activation", name="pk_former_homes"),
    )
    op.create_index("ix_former_homes_case_key", "former_homes", ["case_key"])
    op.create_table(
        "memberships",
        sa.Column("document_key", INTEGER, nullable=False),
        sa.Column("corpus_key", INTEGER, nullable=False),
        sa.Column("published_at", TIME, nullable=True),
        sa.Column("case_key", INTEGER, nullable=True),
        sa.Column("assignment", sa.Text(), nullable=False),
        sa.Column("confidence", sa.Double(), nullable=True),
        sa.Column("copy_key", sa.Text(), nullable=True),
        sa.Column("silent", sa.Boolean(), nullable=False),
        sa.Column("due", sa.Boolean(), nullable=False),
        sa.Column("home_key", INTEGER, nullable=True),
        sa.Column("home_confidence", sa.Double(), nullable=True),
        sa.Column("by_arrival", sa.Boolean(), nullable=False),
        sa.Column("move_key", INTEGER, nullable=True),
        sa.Column("merge_pinned", sa.Boolean(), nullable=False),
        _owned_by("memberships", "case_key", "cases.key"),
        _owned_by("memberships", "corpus_key", "corpora.key"),
        _owned_by("memberships", "document_key", "documents.key"),
        _owned_by("memberships", "home_key", "cases.key"),
        sa.PrimaryKeyConstraint("document_key", name="pk_memberships"),
    )
    op.create_index(
        "ix_memberships_case_key_copy_key_published_at",
        "memberships",
        ["case_key", "copy_key", "published_at"],
    )
    op.create_index(
        "ix_memberships_case_key_published_at_document_key",
        "memberships",
        ["case_key", "published_at", "document_key"],
    )
    op.create_index(
        "ix_memberships_corpus_key_assignment_document_key",
        "memberships",
        ["corpus_key", "assignment", "document_key"],
    )
    op.create_index("ix_memberships_corpus_key_move_key", "memberships", ["corpus_key", "move_key"])
    op.create_index(
        "ix_memberships_corpus_key_published_at_case_key",
        "memberships",
        ["corpus_key", "published_at", "case_key"],
    )
    op.create_index(
        "ix_memberships_due_corpus_key_document_key",
        "memberships",
        ["due", "corpus_key", "document_key"],
    )
    op.create_index("ix_memberships_home_key", "memberships", ["home_key"])
    op.create_table(
        "signatures",
        sa.Column("key", INTEGER, nullable=False),
        sa.Column("document_key", INTEGER, nullable=False),
        sa.Column("document_version", INTEGER, nullable=False),
        sa.Column("lexicon", sa.Text(), nullable=False),
        sa.Column("copy_key", sa.Text(), nullable=False),
        sa.Column("silent", sa.Boolean(), nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        _owned_by("signatures", "document_key", "documents.key"),
        sa.PrimaryKeyConstraint("key", name="pk_signatures"),
        sa.UniqueConstraint("document_key", name="uq_signatures_document_key"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "pins",
        sa.Column("correction_key", INTEGER, nullable=False),
        sa.Column("document_key", INTEGER, nullable=False),
        _owned_by("pins", "correction_key", "corrections.key"),
        _owned_by("pins", "document_key", "documents.key"),
        sa.PrimaryKeyConstraint("correction_key", "document_key", name="pk_pins"),
    )
    op.create_index("ix_pins_document_key", "pins", ["document_key"])
    op.create_index("ix_documents_repost_of", "documents", ["repost_of"], postgresql_using="hash")
