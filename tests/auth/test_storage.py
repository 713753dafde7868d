from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlalchemy import event

from bothways.auth import credentials, tables


async def test_the_migration_makes_the_tables_that_the_code_expects(any_site):
    def ours(name, kind, parents):
        return kind != "table" or name in tables.metadata.tables

    with any_site.database.transaction() as db:
        assert compare_metadata(MigrationContext.configure(db, opts={"include_name": ours}), tables.metadata) == []


async def test_verifying_a_token_is_one_query_that_scans_nothing(site):
    token, run = site.token("first"), []
    with site.database.transaction() as db:
        event.listen(db, "before_cursor_execute", lambda db, cursor, sql, values, *rest: run.append((sql, values)))
        assert credentials.holder(db, "todo", token, ["personal"]).name == "first"
        ((sql, values),) = run
        plan = [row[-1].split()[0] for row in db.exec_driver_sql(f"EXPLAIN QUERY PLAN {sql}", values)]
    assert plan == ["SEARCH"] * 3
