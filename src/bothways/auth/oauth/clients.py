"""The programs that may ask a person for access."""

import hmac
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Literal

from authlib.oauth2.rfc6749 import ClientMixin
from pydantic import BaseModel, Field
from sqlalchemy import Connection, delete, select

from bothways.auth.accounts import tidy
from bothways.auth.credentials import digest
from bothways.auth.tables import clients, grants
from bothways.auth.urls import MAX_URL, redirect_matches
from bothways.store.database import Database

AUTH_METHODS = ["none", "client_secret_basic", "client_secret_post"]
MAX_METADATA_BYTES = 16_384
MAX_UNUSED = 2000
"""Clients that nobody has allowed yet. The oldest makes room, or a stranger could block all new ones."""


class Metadata(BaseModel):
    """What we read of a client's description of itself. The rest, grants and scopes included, is dropped."""

    client_name: str | None = None
    redirect_uris: list[str] = Field(min_length=1, max_length=20)
    token_endpoint_auth_method: str | None = None
    token_endpoint_auth_methods_supported: list[str] | None = None

    @property
    def name(self) -> str:
        return tidy(self.client_name or "") or "An unnamed app"


@dataclass(frozen=True)
class OAuthClient(ClientMixin):
    id: str
    source: Literal["operator", "document", "dynamic"]
    name: str
    redirect_uris: Sequence[str]
    secret_digest: str | None = field(default=None, repr=False)
    saved: float = field(default_factory=time.time)
    used: float | None = None

    def get_client_id(self) -> str:
        return self.id

    def get_default_redirect_uri(self) -> str | None:
        return self.redirect_uris[0] if len(self.redirect_uris) == 1 else None

    def get_allowed_scope(self, scope: str | None) -> str:
        # The person decides. A limit from registration would stop a client from asking for more later.
        return scope or ""

    def check_redirect_uri(self, redirect_uri: str) -> bool:
        return any(redirect_matches(registered, redirect_uri) for registered in self.redirect_uris)

    def check_client_secret(self, client_secret: str) -> bool:
        return self.secret_digest is not None and hmac.compare_digest(self.secret_digest, digest(client_secret))

    def check_endpoint_auth_method(self, method: str, endpoint: str) -> bool:
        return (method == "none") == (self.secret_digest is None)

    def check_response_type(self, response_type: str) -> bool:
        return response_type == "code"

    def check_grant_type(self, grant_type: str) -> bool:
        return grant_type in ("authorization_code", "refresh_token")


def find(db: Connection, client_id: str) -> OAuthClient | None:
    if len(client_id) > MAX_URL or not client_id.isprintable():
        return None
    row = db.execute(select(clients).where(clients.c.id == client_id)).mappings().first()
    return OAuthClient(**row) if row else None


def everyone(db: Connection) -> list[OAuthClient]:
    return [OAuthClient(**row) for row in db.execute(select(clients).order_by(clients.c.saved)).mappings()]


def save(database: Database, client: OAuthClient) -> None:
    """Add or replace a client. Only the operator replaces one of the operator's."""
    row = asdict(client)
    upsert = (
        database.insert(clients)
        .values(row)
        .on_conflict_do_update(
            index_elements=["id"],
            set_={name: value for name, value in row.items() if name != "used"},
            where=None if client.source == "operator" else clients.c.source != "operator",
        )
    )
    surplus = (
        select(clients.c.id)
        .where(clients.c.source != "operator", clients.c.used.is_(None))
        .order_by(clients.c.saved.desc())
        .offset(MAX_UNUSED)
    )
    with database.transaction(write=True) as db:
        db.execute(upsert)
        db.execute(delete(clients).where(clients.c.id.in_(surplus)))


def remove(db: Connection, client_id: str) -> bool:
    """Forget a client, and disconnect it from everyone."""
    if find(db, client_id) is None:
        return False
    db.execute(delete(grants).where(grants.c.client_id == client_id))
    db.execute(delete(clients).where(clients.c.id == client_id))
    return True
