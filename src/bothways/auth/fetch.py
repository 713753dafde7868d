"""Reading a small JSON document from another server."""

import asyncio
import json
import ssl
from typing import Any

import httpx2

SECONDS = 5


class FetchError(Exception):
    """The message completes the sentence "It could not be read: ..."."""


async def fetch_json(
    url: str, *, max_bytes: int, form: dict[str, str] | None = None, direct: bool = False, **options: Any
) -> dict[str, Any]:
    """Follows no redirect, and caps size and time. A form is posted. `direct` ignores any proxy."""
    # Compression is declined and not undone, since a small answer can unpack without bound.
    headers = {"accept": "application/json", "accept-encoding": "identity", **options.pop("headers", {})}
    trusted: ssl.SSLContext = await asyncio.to_thread(httpx2.create_ssl_context)
    body = b""
    try:
        async with (
            asyncio.timeout(SECONDS),
            httpx2.AsyncClient(verify=trusted, trust_env=not direct) as client,
            client.stream("POST" if form else "GET", url, headers=headers, data=form, **options) as response,
        ):
            # OAuth explains a refused form in the body.
            if response.status_code not in ((200, 400, 401) if form else (200,)):
                raise FetchError(f"the server answered {response.status_code}")
            async for chunk in response.aiter_raw():
                body += chunk
                if len(body) > max_bytes:
                    raise FetchError(f"it is larger than {max_bytes} bytes")
    except (TimeoutError, httpx2.TimeoutException):
        raise FetchError("the server took too long") from None
    except (httpx2.HTTPError, httpx2.InvalidURL, OSError, UnicodeError):
        raise FetchError("no secure connection could be made") from None
    try:
        document = json.loads(body)
    except (ValueError, RecursionError):
        document = None
    if not isinstance(document, dict):
        raise FetchError("it is no JSON object")
    return document
