from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext

from bothways.auth import credentials, tables


async def test_the_migration_makes_the_tables_that_the_code_expects(any_site):
    def ours(name, kind, parents):
        return kind != "table" or name in tables.metadata.tables

    with any_site.database.transaction() as db:
        assert compare_metadata(MigrationContext.configure(db, opts={"include_name": ours}), tables.metadata) == []


async def test_the_query_that_verifies_a_token_scans_nothing(site):
    with site.database.transaction() as db:
        plan = db.exec_driver_sql(f"EXPLAIN QUERY PLAN {credentials.HOLDER.compile(db)}", ("", "", ""))
        assert [row[-1].split()[0] for row in plan] == ["SEARCH"] * 3
