"""Choosing the database from the settings."""

import importlib.util
from pathlib import Path

from sqlalchemy import URL, exc, make_url

from bothways.core.errors import SetupError
from bothways.settings import Settings


def database_url(settings: Settings, app: str) -> URL:
    if settings.database_url is None:
        return URL.create("sqlite", database=str(settings.home / f"{app}.db"))
    expected = "DATABASE_URL must look like sqlite:///path/to/file.db or postgresql://user:password@host/name."
    try:
        url = make_url(settings.database_url)
    except (exc.ArgumentError, ValueError):
        raise SetupError(expected) from None
    if url.get_backend_name() in ("postgres", "postgresql"):
        if importlib.util.find_spec("psycopg") is None:
            raise SetupError.missing_extra("postgres")
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() != "sqlite" or url.database in (None, "", ":memory:"):
        raise SetupError(expected)
    return URL.create("sqlite", database=str(Path(url.database or "").expanduser().absolute()))


def without_password(url: URL) -> URL:
    """libpq takes a password in the query too."""
    query = url.difference_update_query(["password", "sslpassword"]).query
    return URL.create(url.get_backend_name(), url.username, None, url.host, url.port, url.database, query)


def libpq_string(url: URL) -> str:
    """The URL as libpq's `key=value` pairs. Its own URLs differ from SQLAlchemy's, in which a space is `+`."""
    from psycopg.conninfo import make_conninfo

    _, parameters = url.set(drivername="postgresql+psycopg").get_dialect()().create_connect_args(url)
    return make_conninfo(**parameters)
