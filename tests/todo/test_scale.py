"""Work is counted in steps of SQLite's virtual machine, which a busy computer does not change."""

from sqlalchemy import Engine, event

from bothways.apps.todo import app, writing
from bothways.apps.todo.schemas import NewTask


async def test_writes_and_unfiltered_listings_do_no_more_work_with_many_tasks(server):
    steps = []

    def count_steps(db):
        db.connection.driver_connection.set_progress_handler(lambda: steps.append(1), 10)

    async def work(user, tasks):
        with app.transaction(write=True) as db:
            writing.add(db, user, [NewTask(title=str(n)) for n in range(tasks)])
        call = server.client(user).call
        steps.clear()
        [id] = (await call("add_todo", title="One more"))["changed_ids"]
        await call("complete_todo", id=id)
        await call("delete_todo", id=id)
        page = await call("list_todos")
        assert (await call("list_todos", cursor=page["next_cursor"]))["total"] == tasks
        return len(steps)

    event.listen(Engine, "begin", count_steps)
    try:
        few, many = await work("first", 200), await work("second", 5000)
    finally:
        event.remove(Engine, "begin", count_steps)
    assert 0 < many < few * 1.2
