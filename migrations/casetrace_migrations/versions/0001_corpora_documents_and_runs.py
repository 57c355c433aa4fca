"""Corpora, documents, jobs and runs."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
TIME = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.create_table(
        "heartbeats",
        sa.Column("worker_id", sa.Text(), nullable=False),
        sa.Column("devices", sa.JSON(), nullable=False),
        sa.Column("beat_at", TIME, nullable=False),
        sa.PrimaryKeyConstraint("worker_id", name="pk_heartbeats"),
    )
    op.create_table(
        "jobs",
        sa.Column("key", INTEGER, nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("stage", sa.Text(), nullable=False),
        sa.Column("fraction", sa.Double(), nullable=False),
        sa.Column("error", sa.JSON(), nullable=True),
        sa.Column("created_at", TIME, nullable=False),
        sa.Column("started_at", TIME, nullable=True),
        sa.Column("finished_at", TIME, nullable=True),
        sa.Column("peak_memory_bytes", INTEGER, nullable=True),
        sa.Column("attempt", INTEGER, nullable=False),
        sa.Column("crashes", INTEGER, nullable=False),
        sa.Column("idempotency_digest", sa.Text(), nullable=True),
        sa.Column("request_digest", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("key", name="pk_jobs"),
        sa.UniqueConstraint("id", name="uq_jobs_id"),
        sa.UniqueConstraint("idempotency_digest", name="uq_jobs_idempotency_digest"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_jobs_status", "jobs", ["status"])
    op.create_table(
        "corpora",
        sa.Column("key", INTEGER, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("timezone", sa.Text(), nullable=False),
        sa.Column("document_count", INTEGER, nullable=False),
        sa.Column("active_run_id", sa.Text(), nullable=True),
        sa.Column("created_at", TIME, nullable=False),
        sa.Column("description", sa.Text(), nullable=True),
        sa.Column("stop_words", sa.JSON(), nullable=False),
        sa.Column("user_words", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["active_run_id"], ["jobs.id"], name="fk_corpora_active_run_id", ondelete="SET NULL"
        ),
        sa.PrimaryKeyConstraint("key", name="pk_corpora"),
        sa.UniqueConstraint("name", name="uq_corpora_name"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "documents",
        sa.Column("key", INTEGER, nullable=False),
        sa.Column("corpus_key", INTEGER, nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("version", INTEGER, nullable=False),
        sa.Column("received_at", TIME, nullable=False),
        sa.Column("published_at", TIME, nullable=True),
        sa.Column("source", sa.Text(), nullable=True),
        sa.Column("author", sa.Text(), nullable=True),
        sa.Column("url", sa.Text(), nullable=True),
        sa.Column("repost_of", sa.Text(), nullable=True),
        sa.Column("label", sa.Text(), nullable=True),
        sa.Column("elements", sa.JSON(), nullable=False),
        sa.Column("user_metadata", sa.JSON(), nullable=False),
        sa.Column("title", sa.Text(), nullable=True),
        sa.Column("text", sa.Text(), nullable=True),
        sa.Column("search_text", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["corpus_key"], ["corpora.key"], name="fk_documents_corpus_key", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("key", name="pk_documents"),
        sa.UniqueConstraint("corpus_key", "id", name="uq_documents_corpus_key_id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_documents_corpus_key_key", "documents", ["corpus_key", "key"])
    op.create_index(
        "ix_documents_corpus_key_published_at", "documents", ["corpus_key", "published_at"]
    )
    op.create_table(
        "runs",
        sa.Column("key", INTEGER, nullable=False),
        sa.Column("corpus_key", INTEGER, nullable=False),
        sa.Column("method", sa.Text(), nullable=False),
        sa.Column("preset", sa.Text(), nullable=False),
        sa.Column("granularity", sa.Double(), nullable=False),
        sa.Column("seed", INTEGER, nullable=False),
        sa.Column("since", TIME, nullable=True),
        sa.Column("until", TIME, nullable=True),
        sa.Column("activate", sa.Boolean(), nullable=True),
        sa.Column("requested_n_clusters", INTEGER, nullable=True),
        sa.Column("requested_device", sa.Text(), nullable=False),
        sa.Column("requested_params", sa.JSON(), nullable=False),
        sa.Column("params", sa.JSON(), nullable=False),
        sa.Column("n_documents", INTEGER, nullable=True),
        sa.Column("n_clusters", INTEGER, nullable=True),
        sa.Column("device", sa.Text(), nullable=True),
        sa.Column("metrics", sa.JSON(), nullable=True),
        sa.Column("stage_seconds", sa.JSON(), nullable=False),
        sa.Column("loss_history", sa.JSON(), nullable=False),
        sa.Column("topics", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["corpus_key"], ["corpora.key"], name="fk_runs_corpus_key"),
        sa.ForeignKeyConstraint(["key"], ["jobs.key"], name="fk_runs_key", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("key", name="pk_runs"),
    )
    op.create_index("ix_runs_corpus_key", "runs", ["corpus_key"])
    op.create_table(
        "assignments",
        sa.Column("run_key", INTEGER, nullable=False),
        sa.Column("document_key", INTEGER, nullable=False),
        sa.Column("document_version", INTEGER, nullable=False),
        sa.Column("cluster", INTEGER, nullable=True),
        sa.Column("confidence", sa.Double(), nullable=True),
        sa.ForeignKeyConstraint(
            ["document_key"],
            ["documents.key"],
            name="fk_assignments_document_key",
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["run_key"], ["runs.key"], name="fk_assignments_run_key", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("run_key", "document_key", name="pk_assignments"),
    )
    op.create_index("ix_assignments_document_key", "assignments", ["document_key"])
    op.create_index(
        "ix_assignments_run_key_cluster_document_key",
        "assignments",
        ["run_key", "cluster", "document_key"],
    )
    op.create_table(
        "clusters",
        sa.Column("run_key", INTEGER, nullable=False),
        sa.Column("cluster", INTEGER, nullable=False),
        sa.Column("size", INTEGER, nullable=False),
        sa.Column("first_published_at", TIME, nullable=True),
        sa.Column("last_published_at", TIME, nullable=True),
        sa.Column("keywords", sa.JSON(), nullable=False),
        sa.Column("elements", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["run_key"], ["runs.key"], name="fk_clusters_run_key", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("run_key", "cluster", name="pk_clusters"),
    )
    op.create_table(
        "representatives",
        sa.Column("run_key", INTEGER, nullable=False),
        sa.Column("cluster", INTEGER, nullable=False),
        sa.Column("rank", INTEGER, nullable=False),
        sa.Column("document_key", INTEGER, nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["document_key"],
            ["documents.key"],
            name="fk_representatives_document_key",
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["run_key", "cluster"],
            ["clusters.run_key", "clusters.cluster"],
            name="fk_representatives_run_key_cluster",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("run_key", "cluster", "rank", name="pk_representatives"),
    )
    op.create_index("ix_representatives_document_key", "representatives", ["document_key"])
