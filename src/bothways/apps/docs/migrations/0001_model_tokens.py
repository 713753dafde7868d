"""Create the count of the tokens that each site's guides have used."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    if sa.inspect(op.get_bind()).has_table("docs_model_tokens"):  # sites may share a database, and each runs this
        return
    op.create_table(
        "docs_model_tokens",
        sa.Column("site", sa.Text, primary_key=True),
        sa.Column("day", sa.Text, primary_key=True),
        sa.Column("tokens", sa.BigInteger, nullable=False),
    )
