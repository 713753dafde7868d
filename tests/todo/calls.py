"""What the tool tests share."""

import base64

import httpx2
import pytest

from bothways import ToolError


def titles(page):
    return [task["title"] for task in page["tasks"]]


async def add(call, *tasks):
    page = await call("add_todos", tasks=[{"title": each} if isinstance(each, str) else each for each in tasks])
    return page["changed_ids"]


async def refusal(pending):
    with pytest.raises(ToolError) as raised:
        await pending
    return raised.value


async def walk(call, **arguments):
    pages = [await call("list_todos", **arguments)]
    while "next_cursor" in pages[-1]:
        pages.append(await call("list_todos", **arguments | {"cursor": pages[-1]["next_cursor"]}))
    return pages


async def all_tasks(call, **arguments):
    return [task for page in await walk(call, **arguments) for task in page["tasks"]]


async def share(owner, member, name):
    """Share a list. Returns the member's name for it."""
    link = (await owner("share_list", list=name))["url"]
    return (await member("join_list", invite=link))["list"]


async def import_file(call, name, content, **arguments):
    data = content.encode() if isinstance(content, str) else content
    return await call("import_todos", file={"name": name, "base64": base64.b64encode(data).decode()}, **arguments)


async def export(server, user, /, **query):
    cookie = {"Cookie": "{name}={value}".format(**server.cookie(user))}
    async with httpx2.AsyncClient(base_url=server.url) as http:
        return await http.get("/export", headers=cookie, params=query)
