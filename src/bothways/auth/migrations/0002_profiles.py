"""A user's email address, claims and scopes."""

from alembic import op
from sqlalchemy import Column, Text

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("bothways_users", Column("email", Text))
    op.add_column("bothways_users", Column("claims", Text))
    op.add_column("bothways_users", Column("scope", Text))
