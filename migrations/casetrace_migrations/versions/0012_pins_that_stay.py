"""A split can also pin the reports that it leaves behind."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.add_column("pins", sa.Column("stays", sa.Boolean, nullable=False, server_default=sa.false()))
