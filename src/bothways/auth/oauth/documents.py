"""Client ID metadata documents: a client whose id is the URL of its own description."""

import time
from collections.abc import Sequence
from typing import Any
from urllib.parse import SplitResult, unquote

from pydantic import ValidationError

from bothways.auth.context import AuthContext
from bothways.auth.oauth import clients
from bothways.auth.oauth.clients import MAX_METADATA_BYTES, Metadata, OAuthClient
from bothways.auth.throttle import Limit
from bothways.auth.urls import is_allowed_redirect, split_plain
from bothways.core.errors import ToolError
from bothways.core.log import logger
from bothways.http.fetch import FetchError, fetch, fetch_public

FRESH_SECONDS = 3600
FETCHES = Limit("document", 60, 600)


def read(client_id: str, document: dict[str, Any], schemes: Sequence[str]) -> OAuthClient:
    if document.get("client_id") != client_id:
        raise FetchError("it names another client_id than its own address")
    try:
        metadata = Metadata.model_validate(document)
    except ValidationError as error:
        raise FetchError(f"its {error.errors()[0]['loc'][0]} is not valid") from None
    # ChatGPT names private_key_jwt as its method, and offers `none` only in the list.
    methods = [
        metadata.token_endpoint_auth_method or "none",
        *(metadata.token_endpoint_auth_methods_supported or ()),
    ]
    if "none" not in methods or "client_secret" in document:
        raise FetchError("it does not offer the token endpoint method `none`")
    redirects = [uri for uri in metadata.redirect_uris if is_allowed_redirect(uri, schemes)]
    if not redirects:
        raise FetchError("none of its redirect addresses is allowed")
    return OAuthClient(client_id, "document", metadata.name, redirects)


async def refresh(context: AuthContext, client_id: str, user_id: str) -> None:
    """Bring the stored copy of a client's document up to date, if its id is a URL."""
    if not client_id.startswith("https://"):
        return
    database = context.database
    stored = await database.run(lambda db: clients.find(db, client_id))
    if stored and stored.source == "operator":
        return
    url = allowed_url(client_id, context.settings.client_hosts)
    if stored and time.time() < stored.saved + FRESH_SECONDS:
        return
    await database.run(lambda _: FETCHES.spend(database, user_id), write=True)
    try:
        document = await _fetch(url, listed=_is_listed(url, context.settings.client_hosts))
        client = read(client_id, document, context.settings.redirect_schemes)
    except FetchError as error:
        # Vendors' firewalls turn cloud addresses away at times, so the last good copy serves.
        logger.warning("Cannot use the client document %s: %s.", client_id, error)
        if stored:
            return
        raise ToolError(
            f"The app's description at {client_id} cannot be used: {error}. "
            "This site's operator can name its host in BOTHWAYS_CLIENT_HOSTS, if the server needs a proxy to reach it, "
            "or register the app with `bothways client add`."
        ) from None
    await database.run(lambda _: clients.save(database, client), write=True)


def allowed_url(client_id: str, hosts: Sequence[str]) -> SplitResult:
    url = split_plain(client_id)
    if url is None or url.path in ("", "/") or {".", ".."} & set(unquote(url.path).split("/")):
        raise ToolError("The app's client_id must be a plain https URL with a path.")
    if not (_is_listed(url, hosts) or "*" in hosts):
        raise ToolError(
            f"This site does not accept apps from {url.netloc}. Its operator can add that to BOTHWAYS_CLIENT_HOSTS."
        )
    return url


def _is_listed(url: SplitResult, hosts: Sequence[str]) -> bool:
    return url.netloc.lower() in map(str.lower, hosts)


async def _fetch(url: SplitResult, *, listed: bool) -> dict[str, Any]:
    if listed:
        return (await fetch(url.geturl(), max_bytes=MAX_METADATA_BYTES)).json()
    return (await fetch_public(url.geturl(), max_bytes=MAX_METADATA_BYTES, accept="application/json")).json()
