"""Everything an operator can configure, read from flags and the environment."""

from pathlib import Path
from typing import Annotated, Any

import platformdirs
from pydantic import AnyHttpUrl, Field, ValidationError, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from bothways.core.errors import SetupError


class Settings(BaseSettings):
    """Field names are the flags' names; aliases are the environment's."""

    model_config = SettingsConfigDict(env_prefix="BOTHWAYS_", env_ignore_empty=True, frozen=True)

    host: str = Field("127.0.0.1", description="The address to listen on.")
    port: int = Field(8787, ge=0, le=65535, validation_alias="PORT", description="The port to listen on.")
    public_base_url: str | None = Field(
        None,
        validation_alias="PUBLIC_BASE_URL",
        description="The origin that people and clients use, behind a tunnel or proxy.",
    )
    database_url: str | None = Field(
        None,
        validation_alias="DATABASE_URL",
        repr=False,
        description="A `sqlite:///` or `postgresql://` URL. By default, `APP.db` in the data folder.",
    )
    database_connections: int | None = Field(
        None,
        ge=5,
        description="The PostgreSQL connections that one worker may hold. By default, a share of the server's.",
    )
    database_processes: int = Field(
        4, ge=1, description="How many processes share the PostgreSQL server. At least `--workers` are assumed."
    )
    home: Path = Field(
        default_factory=lambda: platformdirs.user_data_path("bothways", appauthor=False),
        description="The folder for all stored state. By default, the platform's data folder.",
    )
    browser: str | None = Field(
        None, description="The browser to launch. By default, an installed Chrome, Chromium or Edge."
    )
    no_auth: bool = Field(False, description="Serve one local user, with no sign-in.")
    stateful: bool = Field(
        False,
        description="Keep MCP sessions, so that tools can ask 2025 clients a question. One worker only.",
    )
    allowed_origins: Annotated[tuple[str, ...], NoDecode] = Field(
        (), description="Other origins that may call `/mcp` without a token, separated by commas."
    )
    rate_limit: int = Field(1200, ge=0, description="Tool calls a minute, per caller and worker. 0 is no limit.")
    max_body_bytes: int = Field(1_048_576, gt=0, description="The largest request body or WebSocket message.")
    max_streams: int = Field(10_000, gt=0, description="Open change streams, per worker.")
    max_streams_per_caller: int = Field(100, gt=0, description="Open change streams, per caller and worker.")
    tool_timeout: float = Field(60, gt=0, description="The seconds that one tool call may take.")
    origin_trial_token: str | None = Field(None, description="Chrome's WebMCP origin-trial token.")
    openai_challenge: str | None = Field(
        None, description="The token to serve at `/.well-known/openai-apps-challenge`."
    )

    @field_validator("public_base_url")
    @classmethod
    def _public_origin(cls, value: str | None) -> str | None:
        return None if value is None else _origin(value)

    @field_validator("allowed_origins", mode="before")
    @classmethod
    def _origins(cls, value: str | list[str]) -> list[str]:
        return [_origin(each) for each in (value.replace(",", " ").split() if isinstance(value, str) else value)]

    @field_validator("home")
    @classmethod
    def _absolute(cls, value: Path) -> Path:
        return value.expanduser().absolute()

    @classmethod
    def variable(cls, name: str) -> str:
        """The environment variable behind a field."""
        return str(cls.model_fields[name].validation_alias or f"BOTHWAYS_{name.upper()}")

    @classmethod
    def isolated(cls, **values: Any) -> "Settings":
        """These values and the defaults, whatever the environment says."""
        defaults = {name: each.get_default(call_default_factory=True) for name, each in cls.model_fields.items()}
        return cls._checked(defaults | values)

    @classmethod
    def load(cls, **flags: Any) -> "Settings":
        """Read the environment. A flag that is not None beats it."""
        return cls._checked({name: value for name, value in flags.items() if value is not None})

    @classmethod
    def _checked(cls, values: dict[str, Any]) -> "Settings":
        given = {str(cls.model_fields[name].validation_alias or name): value for name, value in values.items()}
        try:
            return cls(**given)
        except ValidationError as error:
            first = error.errors()[0]
            name = str(first["loc"][0])
            name = cls.variable(name) if name in cls.model_fields else name
            raise SetupError(f"{name} is not valid: {first['msg'].removeprefix('Value error, ')}") from None


def _origin(text: str) -> str:
    """Spell an origin as browsers do, since origins and issuers are compared byte for byte."""
    problem = f"expected an origin with no path, such as https://app.example.com, but got {text!r}."
    try:
        url = AnyHttpUrl(text.strip())
    except ValidationError:
        raise ValueError(problem) from None
    if url.path != "/" or url.query or url.fragment or url.username:
        raise ValueError(problem)
    return str(url).removesuffix("/")
