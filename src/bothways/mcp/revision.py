"""A widget cannot hold a stream, so it polls its user's revision through a tool that models do not see."""

from pydantic import BaseModel
from sqlalchemy import Connection

from bothways.core.caller import Caller
from bothways.core.definition import Definition
from bothways.core.signature import TypedSignature
from bothways.core.tool import REVISION_TOOL, Access, Hints, Tool
from bothways.store.database import Database


class Revision(BaseModel):
    revision: int


def revision_tools(app: Definition, database: Database) -> dict[str, Tool]:
    """The polling tool, if the app has a widget."""
    if not any(tool.view for tool in app.tools.values()):
        return {}

    def read(caller: Caller, db: Connection) -> Revision:
        return Revision(revision=database.revision_for(db, caller))

    tool = Tool(
        signature=TypedSignature(read, REVISION_TOOL, [Caller, Connection]),
        name=REVISION_TOOL,
        title="Check for changes",
        description="For widgets only. Returns a number that changes when the user's data does.",
        hints=Hints(read_only=True),
        access=Access(anonymous=app.welcomes_anonymous),
        surfaces=frozenset(["widget"]),
        internal=True,
    )
    return {REVISION_TOOL: tool}
