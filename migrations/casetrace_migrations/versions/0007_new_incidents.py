"""What the feed needs to announce each incident once."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

# Cases that opened since the active run began, and are not that run's own.
MARK_CASES = """
UPDATE cases SET just_announced = TRUE
WHERE key IN (
    SELECT cases.key FROM cases
    JOIN corpora ON corpora.key = cases.corpus_key
    JOIN jobs ON jobs.id = corpora.active_run_id
    WHERE cases.created_at >= jobs.started_at AND NOT EXISTS (
        SELECT 1 FROM cluster_cases WHERE run_key = jobs.key AND case_key = cases.key
    )
)
"""
# Reports that came after the last one that the active run saw, and are in none of those cases.
MARK_REPORTS = """
UPDATE memberships SET fresh = TRUE
FROM (
    SELECT corpora.key AS corpus_key, max(assignments.document_key) AS last_key FROM corpora
    JOIN jobs ON jobs.id = corpora.active_run_id
    JOIN assignments ON assignments.run_key = jobs.key
    GROUP BY corpora.key
) AS seen
WHERE memberships.corpus_key = seen.corpus_key AND document_key > seen.last_key AND NOT EXISTS (
    SELECT 1 FROM cases WHERE cases.key = memberships.case_key AND just_announced
)
"""


def upgrade() -> None:
    for table, name in (("cases", "just_announced"), ("memberships", "fresh")):
        op.add_column(table, sa.Column(name, sa.Boolean, nullable=False, server_default=sa.false()))
    op.execute(MARK_CASES)
    op.execute(MARK_REPORTS)
