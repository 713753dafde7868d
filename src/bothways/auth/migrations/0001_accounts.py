"""Accounts, grants, credentials, clients and attempts."""

from alembic import op
from sqlalchemy import JSON, Column, Double, ForeignKey, Integer, Text

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "bothways_users",
        Column("id", Text, primary_key=True),
        Column("name", Text, nullable=False),
        Column("login", Text, unique=True),
        Column("password_hash", Text),
        Column("created", Double, nullable=False),
    )
    op.create_table("bothways_claimed_ids", Column("id", Text, primary_key=True))
    op.create_table(
        "bothways_grants",
        Column("id", Text, primary_key=True),
        Column("app", Text, nullable=False),
        Column("user_id", Text, ForeignKey("bothways_users.id", ondelete="CASCADE"), nullable=False, index=True),
        Column("kind", Text, nullable=False),
        Column("label", Text, nullable=False),
        Column("scope", Text),
        Column("client_id", Text, index=True),
        Column("redirect_uri", Text),
        Column("code_challenge", Text),
        Column("resource", Text),
        Column("created", Double, nullable=False),
        Column("expires", Double, nullable=False, index=True),
    )
    op.create_table(
        "bothways_credentials",
        Column("digest", Text, primary_key=True),
        Column("kind", Text, nullable=False),
        Column("grant_id", Text, ForeignKey("bothways_grants.id", ondelete="CASCADE"), index=True),
        Column("scope", Text),
        Column("retired", Double),
        Column("expires", Double, nullable=False, index=True),
    )
    op.create_table(
        "bothways_clients",
        Column("id", Text, primary_key=True),
        Column("source", Text, nullable=False),
        Column("name", Text, nullable=False),
        Column("redirect_uris", JSON, nullable=False),
        Column("secret_digest", Text),
        Column("saved", Double, nullable=False),
        Column("used", Double),
    )
    op.create_table(
        "bothways_attempts",
        Column("key", Text, primary_key=True),
        Column("tries", Integer, nullable=False),
        Column("expires", Double, nullable=False),
    )
