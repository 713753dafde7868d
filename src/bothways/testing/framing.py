"""Lets the dev host show a page that refuses to be framed, as an error page or a Django site does."""

import re
from collections.abc import Sequence

from starlette.types import ASGIApp, Message, Receive, Scope, Send

_POLICY = b"content-security-policy"
_ANCESTORS = re.compile(rb"(?<![^\s;,])frame-ancestors[^;,]*", re.IGNORECASE)


def framed_by(site: ASGIApp, origins: Sequence[str]) -> ASGIApp:
    """Where the site limits who may frame it, the limit becomes itself and these origins."""
    allowed = " ".join(["frame-ancestors 'self'", *origins]).encode()

    def admit(name: bytes, value: bytes) -> tuple[bytes, bytes]:
        if name.lower() == b"x-frame-options":  # it cannot name an origin, and a policy can
            return _POLICY, allowed
        return name, _ANCESTORS.sub(allowed, value) if name.lower() == _POLICY else value

    async def framed(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_admitting(message: Message) -> None:
            if message["type"] == "http.response.start":
                message = {**message, "headers": [admit(*header) for header in message.get("headers", ())]}
            await send(message)

        await site(scope, receive, send_admitting)

    return framed
