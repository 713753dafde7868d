"""A small app on the framework's storage, for tests to add their own tools to."""

from sqlalchemy import text

from bothways import App, Caller, Db


def put(db, caller, name):
    db.execute(text("INSERT INTO items VALUES (:owner, :name)"), {"owner": caller.id, "name": name})


def make_app(**options):
    app = App("shelf", migrations="migrations", **options)

    @app.tool
    def add(name: str, caller: Caller, db: Db) -> None:
        """Put an item on the shelf."""
        put(db, caller, name)

    @app.tool(read_only=True)
    def items(caller: Caller, db: Db) -> list[str]:
        """List the shelf."""
        return sorted(db.scalars(text("SELECT name FROM items WHERE owner = :owner"), {"owner": caller.id}))

    return app


async def stored(server, user="first"):
    return (await server.client(user).call("items"))["result"]


app = make_app()
