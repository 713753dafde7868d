"""The database: transactions, migrations, the change feed and background jobs."""
