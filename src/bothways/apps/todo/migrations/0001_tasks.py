"""Create tasks, the counters of their lists, and their owners."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "todo_owners",
        sa.Column("owner", sa.Text, primary_key=True),
        sa.Column("time_zone", sa.Text),
        sa.Column("tasks_added", sa.BigInteger, nullable=False),
    )
    op.create_table(
        "todo_lists",
        sa.Column("owner", sa.Text, primary_key=True),
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("open", sa.Integer, nullable=False),
        sa.Column("completed", sa.Integer, nullable=False),
    )
    op.create_table(
        "todo_tasks",
        sa.Column("owner", sa.Text, primary_key=True),
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("number", sa.BigInteger, nullable=False),
        sa.Column("title", sa.Text, nullable=False),
        sa.Column("notes", sa.Text, nullable=False),
        sa.Column("list", sa.Text, nullable=False),
        sa.Column("priority", sa.Text, nullable=False),
        sa.Column("due", sa.Text),
        sa.Column("created_at", sa.Text, nullable=False),
        sa.Column("completed_at", sa.Text),
        sa.Column("deleted_at", sa.Text),
        sa.Column("position", sa.Text, nullable=False),
        sa.Column("search_text", sa.Text, nullable=False),
    )
    op.create_index("todo_tasks_in_order", "todo_tasks", ["owner", "position"], unique=True)
    op.create_index("todo_tasks_by_list", "todo_tasks", ["owner", "list", "position"])
