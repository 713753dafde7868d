"""The framework's own tables. Several apps may share one database, so rows name their app."""

from sqlalchemy import JSON, BigInteger, Column, Double, Integer, MetaData, Table, Text

metadata = MetaData()

revisions = Table(
    "bothways_revisions",
    metadata,
    Column("app", Text, primary_key=True),
    Column("audience", Text, primary_key=True),
    Column("revision", BigInteger, nullable=False),
    # Orders all audiences' changes, so that other processes on SQLite can ask what is new.
    Column("sequence", BigInteger, nullable=False),
)

secrets = Table(
    "bothways_secrets",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", Text, nullable=False),
)

jobs = Table(
    "bothways_jobs",
    metadata,
    Column("id", Text, primary_key=True),
    Column("app", Text, nullable=False),
    Column("owner", Text, nullable=False),
    Column("caller", JSON, nullable=False),
    Column("name", Text, nullable=False),
    Column("arguments", JSON, nullable=False),
    Column("state", Text, nullable=False),
    Column("done", Double, nullable=False),
    Column("total", Double),
    Column("message", Text),
    Column("result", JSON),
    Column("error", Text),
    Column("attempts", Integer, nullable=False),
    Column("lease", Text),
    Column("lease_until", Double, nullable=False),
    Column("created", Double, nullable=False),
)
