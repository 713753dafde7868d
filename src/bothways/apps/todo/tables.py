"""The tables as queries see them. The migrations create them, with their indexes."""

from sqlalchemy import BigInteger, Column, Integer, MetaData, Table, Text

metadata = MetaData()

owners = Table(
    "todo_owners",
    metadata,
    Column("owner", Text, primary_key=True),
    Column("time_zone", Text),
    Column("tasks_added", BigInteger, nullable=False),
)

# Every result states totals, and counting rows would make each call slower as tasks pile up.
# Tasks in no list are counted under the name "".
lists = Table(
    "todo_lists",
    metadata,
    Column("owner", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("open", Integer, nullable=False),
    Column("completed", Integer, nullable=False),
)

# Dates and times are ISO 8601 text, as results show them, so reading a page converts nothing.
tasks = Table(
    "todo_tasks",
    metadata,
    Column("owner", Text, primary_key=True),
    Column("id", Text, primary_key=True),
    Column("number", BigInteger, nullable=False),
    Column("title", Text, nullable=False),
    Column("notes", Text, nullable=False),
    Column("list", Text, nullable=False),
    Column("priority", Text, nullable=False),
    Column("due", Text),
    Column("created_at", Text, nullable=False),
    Column("completed_at", Text),
    Column("deleted_at", Text),
    Column("position", Text, nullable=False),
    Column("search_text", Text, nullable=False),
)
