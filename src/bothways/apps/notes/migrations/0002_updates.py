"""Move each document's state into a table of updates, so that typing appends a row and rewrites none."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "notes_updates",
        sa.Column("owner", sa.Text, primary_key=True),
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("version", sa.Text, nullable=False),
        sa.Column("data", sa.LargeBinary, nullable=False),
    )
    op.execute(
        "INSERT INTO notes_updates (owner, id, number, version, data) "
        "SELECT owner, id, 0, version, state FROM notes_documents WHERE status != 'erased'"
    )
    op.drop_column("notes_documents", "state")
