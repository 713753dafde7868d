"""Everything that an app declares, apart from any running server."""

from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bothways.core.job import JobKind
from bothways.core.tool import Access, Tool
from bothways.core.view import View


@dataclass(frozen=True)
class AppRoute:
    path: str
    function: Callable[..., Any]
    injected: dict[str, type]
    methods: tuple[str, ...]
    access: Access


@dataclass(kw_only=True)
class Definition:
    name: str
    title: str
    instructions: str | None
    public: bool
    migrations: Path | None
    scopes: dict[str, str]
    """Every scope, with what the consent page says of it."""
    sign_in: Any
    lifespan: Callable[[], AbstractAsyncContextManager[object]] | None
    tools: dict[str, Tool] = field(default_factory=dict)
    views: dict[str, View] = field(default_factory=dict)
    routes: list[AppRoute] = field(default_factory=list)
    jobs: dict[str, JobKind] = field(default_factory=dict)

    @property
    def welcomes_anonymous(self) -> bool:
        return self.public or any(tool.access.anonymous for tool in self.tools.values())
