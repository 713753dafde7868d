"""Create the revisions, secrets and jobs tables."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "bothways_revisions",
        sa.Column("app", sa.Text, primary_key=True),
        sa.Column("audience", sa.Text, primary_key=True),
        sa.Column("revision", sa.BigInteger, nullable=False),
        sa.Column("sequence", sa.BigInteger, nullable=False, index=True),
    )
    op.create_table(
        "bothways_secrets",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("value", sa.Text, nullable=False),
    )
    op.create_table(
        "bothways_jobs",
        sa.Column("id", sa.Text, primary_key=True),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("app", "owner", "name", "state")),
        *(sa.Column(name, sa.JSON, nullable=False) for name in ("caller", "arguments")),
        *(sa.Column(name, sa.Double, nullable=False) for name in ("done", "lease_until", "created")),
        *(sa.Column(name, sa.Text) for name in ("message", "error", "lease")),
        sa.Column("total", sa.Double),
        sa.Column("result", sa.JSON),
        sa.Column("attempts", sa.Integer, nullable=False),
    )
    op.create_index("ix_bothways_jobs_state", "bothways_jobs", ["app", "state"])
    op.create_index("ix_bothways_jobs_owner", "bothways_jobs", ["app", "owner", "created"])
