"""The browser's own actions, for pages with no suitable tool. A docstring is what the agent reads."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

Ref = Annotated[str, Field(pattern=r"^[a-z0-9]{1,30}$", description="An element's ref in the last snapshot.")]


class ActionInput(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class InTab(ActionInput):
    tab: int | None = Field(None, description="A tab's id. By default, the tab opened last.")


class Open(ActionInput):
    """Open an http or https page, or switch to the tab that shows it. Answers with the page's site tools."""

    url: str = Field(max_length=8000)
    tab: int | None = Field(None, description="A tab to open it in, in place of its page.")


class Snapshot(InTab):
    """Read a page as an outline whose elements have refs. Use a site tool instead where one fits."""


class Screenshot(InTab):
    """See the visible part of a page as an image."""


class Click(InTab):
    """Click an element from the last snapshot. Use a site tool instead where one fits."""

    ref: Ref


class Type(InTab):
    """Replace the text in a field, or choose an option in a list. Use a site tool instead where one fits."""

    ref: Ref
    text: str
    submit: bool = Field(False, description="Press Enter afterwards.")


class ReadResult(ActionInput):
    """Read more of a result that was cut short."""

    id: int = Field(description="The result's id.")
    offset: int = Field(ge=0, description="The result's next_offset.")


Action = Literal["open", "snapshot", "screenshot", "click", "type", "read_result"]
INPUTS: dict[Action, type[ActionInput]] = {
    "open": Open,
    "snapshot": Snapshot,
    "screenshot": Screenshot,
    "click": Click,
    "type": Type,
    "read_result": ReadResult,
}
