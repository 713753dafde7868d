"""Create the events and idempotency keys tables, and drop the events that were kept as revisions."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "bothways_events",
        sa.Column("app", sa.Text, primary_key=True),
        sa.Column("number", sa.BigInteger, primary_key=True),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("fields", sa.JSON, nullable=False),
        sa.Column("created", sa.Double, nullable=False, index=True),
    )
    op.create_table(
        "bothways_idempotency_keys",
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("request", sa.Text, nullable=False),
        sa.Column("outcome", sa.Text),
        sa.Column("created", sa.Double, nullable=False, index=True),
    )
    op.execute(sa.text("DELETE FROM bothways_revisions WHERE audience LIKE :event").bindparams(event="\x1e%"))
