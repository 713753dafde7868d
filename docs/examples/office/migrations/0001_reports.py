import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "reports",
        sa.Column("team", sa.Text, primary_key=True),
        sa.Column("title", sa.Text, primary_key=True),
    )
