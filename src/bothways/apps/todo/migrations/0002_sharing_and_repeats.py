"""Add shared lists, repeats and import keys, and number tasks by time so that owners' tasks sort together."""

from datetime import datetime

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    for name in "repeat", "successor_id", "predecessor_id", "import_key":
        op.add_column("todo_tasks", sa.Column(name, sa.Text))
    op.add_column("todo_tasks", sa.Column("repeat_day", sa.Integer))
    op.add_column("todo_lists", sa.Column("share_id", sa.Text))
    op.create_index("todo_lists_by_share", "todo_lists", ["share_id"], unique=True)
    op.create_table(
        "todo_members",
        sa.Column("member", sa.Text, primary_key=True),
        sa.Column("share_id", sa.Text, primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("joined_at", sa.Text, nullable=False),
    )
    op.create_index("todo_members_by_share", "todo_members", ["share_id"])
    op.create_table(
        "todo_invites",
        sa.Column("token_hash", sa.Text, primary_key=True),
        sa.Column("share_id", sa.Text, nullable=False),
        sa.Column("expires_at", sa.Text, nullable=False),
    )
    op.create_index("todo_invites_by_share", "todo_invites", ["share_id"])
    op.alter_column("todo_owners", "tasks_added", new_column_name="last_number")
    db = op.get_bind()
    for owner in db.scalars(sa.text("SELECT owner FROM todo_owners")).all():
        _renumber(db, owner)


def _renumber(db: sa.Connection, owner: str) -> None:
    """Keep the owner's order. Only deleted tasks change theirs, to latest first."""
    in_order = sa.text("SELECT id, created_at, position FROM todo_tasks WHERE owner = :owner ORDER BY number")
    number, changes = 0, []
    for id, created_at, position in db.execute(in_order, {"owner": owner}).all():
        number = max(number + 1, round(datetime.fromisoformat(created_at).timestamp() * 1000) * 1000)
        group = position[:-10]
        if group.startswith("2"):
            group = f"2{10**14 - int(group[1:]):014}"
        changes.append({"owner": owner, "id": id, "number": number, "position": f"{group}{10**16 - number:016}"})
    if changes:
        save = "UPDATE todo_tasks SET number = :number, position = :position WHERE owner = :owner AND id = :id"
        db.execute(sa.text(save), changes)
        last = sa.text("UPDATE todo_owners SET last_number = :number WHERE owner = :owner")
        db.execute(last, {"owner": owner, "number": number})
