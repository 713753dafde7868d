"""The todo app with one middleware, and `list_todos` with one dependency."""

import functools
import inspect
from collections import Counter
from typing import Annotated

from bothways import Caller, Depends, ToolCall
from bothways.apps.todo import app

calls = Counter()
plain = app.tools["list_todos"].function


def current_tenant(caller: Caller) -> str:
    return caller.id


@functools.wraps(plain)
def list_todos(*, tenant, **arguments):
    return plain(**arguments)


signature = inspect.signature(plain)
tenant = inspect.Parameter("tenant", inspect.Parameter.KEYWORD_ONLY, annotation=Annotated[str, Depends(current_tenant)])
list_todos.__signature__ = signature.replace(parameters=[*signature.parameters.values(), tenant])
app.tool(list_todos, name="list_for_tenant", read_only=True, scopes=app.tools["list_todos"].access.scopes)


@app.middleware
async def count(call: ToolCall, call_next):
    calls[call.name] += 1
    return await call_next(call)
