"""Which hosts we answer as, and which origins may call us."""

import ipaddress
import re
from fnmatch import fnmatchcase
from functools import lru_cache
from urllib.parse import urlsplit

from starlette.requests import HTTPConnection

from bothways.http.paths import base_path
from bothways.settings import Settings

LOOPBACK = ("localhost", "127.0.0.1", "::1")
_HOST_NAME = re.compile(r"[a-z0-9._-]+")


@lru_cache(maxsize=256)
def _split(url: str) -> tuple[str, int | None]:
    """A URL's host name and port, or no name if it is more than an origin."""
    try:
        parts = urlsplit(url)
        plain = url == f"{parts.scheme}://{parts.netloc}" and "@" not in url
        return (parts.hostname or "") if plain else "", parts.port
    except ValueError:
        return "", None


def is_loopback(origin: str) -> bool:
    name = _split(origin)[0]
    return name in LOOPBACK or name.endswith(".localhost")


def is_public(settings: Settings) -> bool:
    """Whether other machines are meant to reach this server."""
    named = [settings.public_origin or "http://localhost", *(f"http://{name}" for name in settings.allowed_hosts)]
    return settings.host not in LOOPBACK or not all(map(is_loopback, named))


def _is_address(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True


class Origins:
    def __init__(self, settings: Settings) -> None:
        self.public = settings.public_origin
        self.public_path = (settings.public_base_url or "").removeprefix(self.public or "")
        self._hosts = settings.allowed_hosts
        self._configured = settings.allowed_origins

    def knows_host(self, connection: HTTPConnection) -> bool:
        """Stops DNS rebinding. That needs a name, so a bare address, as on a LAN, is always safe."""
        origin = f"http://{connection.headers.get('host', '')}"
        name = _split(origin)[0]
        if is_loopback(origin) or (self.public and name == _split(self.public)[0]):
            return True
        return _is_address(name) or self._is_allowed(name)

    def configured_origin(self, connection: HTTPConnection) -> str | None:
        """The allowed host that this request came to, or else the public origin. Each host has its own cookies."""
        if self._hosts:
            reached = self._reached_at(connection).lower()
            name = _split(reached)[0]
            if self._is_allowed(name) and not (self.public and name == _split(self.public)[0]):
                # A proxy that ends TLS may not say so.
                return reached.replace("http:", "https:") if (self.public or "").startswith("https:") else reached
        return self.public

    def origin(self, connection: HTTPConnection) -> str:
        """The origin for links: a configured one, or else the known host that this request came to."""
        return self.configured_origin(connection) or self._reached_at(connection)

    def base_url(self, connection: HTTPConnection) -> str:
        return self.origin(connection) + base_path(connection)

    def is_own(self, connection: HTTPConnection, origin: str) -> bool:
        return origin in (self.configured_origin(connection), self._reached_at(connection))

    def is_trusted(self, connection: HTTPConnection) -> bool:
        """Whether this request may call `/mcp` without a token."""
        origin = connection.headers.get("origin")
        return origin is None or self.is_own(connection, origin) or is_loopback(origin) or origin in self._configured

    def is_cross_site(self, connection: HTTPConnection) -> bool:
        """The CSRF check. A request with neither header is no browser's, and so has no borrowed cookie."""
        site = connection.headers.get("sec-fetch-site")
        if site is not None:
            return site not in ("same-origin", "none")
        origin = connection.headers.get("origin")
        return origin is not None and not self.is_own(connection, origin)

    def _is_allowed(self, name: str) -> bool:
        return bool(_HOST_NAME.fullmatch(name)) and any(fnmatchcase(name, pattern) for pattern in self._hosts)

    def _reached_at(self, connection: HTTPConnection) -> str:
        scheme = "https" if connection.scope.get("scheme") in ("https", "wss") else "http"
        return f"{scheme}://{connection.headers.get('host', '')}"
