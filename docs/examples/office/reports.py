from collections.abc import Iterator
from typing import Annotated

from sqlalchemy import select
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column

from bothways import Caller, Db, Depends, Toolset


class Base(DeclarativeBase):
    pass


class Report(Base):
    __tablename__ = "reports"
    team: Mapped[str] = mapped_column(primary_key=True)
    title: Mapped[str] = mapped_column(primary_key=True)


def orm_session(db: Db) -> Iterator[Session]:
    with Session(db) as session:
        yield session
        session.flush()  # the call's transaction commits it


def current_team(caller: Caller) -> str:
    return caller.claims.get("team", caller.id)


Orm = Annotated[Session, Depends(orm_session)]
Team = Annotated[str, Depends(current_team)]
reading, writing = Toolset(), Toolset()


@reading.tool(read_only=True)
def list_reports(team: Team, session: Orm) -> list[str]:
    """List the titles of the team's reports."""
    return list(session.scalars(select(Report.title).where(Report.team == team).order_by(Report.title)))


@writing.tool(additive=True)
def add_report(title: Annotated[str, "What it is about"], team: Team, session: Orm) -> None:
    """Add a report."""
    session.add(Report(team=team, title=title))
