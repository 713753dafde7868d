"""Who is calling `/mcp`, and the HTTP 401 or 403 that makes a client sign in or ask for more."""

from collections.abc import Sequence

from starlette.requests import Request

from bothways.core.caller import ANONYMOUS, User
from bothways.core.definition import Definition
from bothways.core.errors import ToolError
from bothways.core.tool import Access
from bothways.http.policy import HttpPolicy
from bothways.mcp.message import Incoming
from bothways.mcp.server import McpServer

# What a client needs in order to reach the anonymous tools.
_DISCOVERY = {
    "initialize",
    "server/discover",
    "ping",
    "tools/list",
    "prompts/list",
    "resources/list",
    "resources/templates/list",
    "",  # a reply, or a session's GET or DELETE
}


class Challenge(ToolError):
    def __init__(self, refusal: ToolError, header: str) -> None:
        super().__init__(refusal.code, refusal.message)
        self.header = header


class Authorization:
    def __init__(self, app: Definition, server: McpServer, policy: HttpPolicy, *, has_sign_in: bool) -> None:
        self._server = server
        self._policy = policy
        self._has_sign_in = has_sign_in
        self._scopes = list(app.scopes)
        self._mixed = any(tool.access.anonymous for tool in app.tools.values() if "mcp" in tool.surfaces)

    async def admit(self, request: Request, incoming: Incoming) -> User:
        """The caller. Cookies are never looked at, and a token counts only once it is verified."""
        if not self._has_sign_in:
            if not self._policy.origins.is_trusted(request):
                raise ToolError(
                    "forbidden", "This Origin may not call this server. Add it to BOTHWAYS_ALLOWED_ORIGINS."
                )
            return self._policy.authenticator.everyone or ANONYMOUS
        user = await self._identify(request)
        access = self._access(incoming)
        if user is ANONYMOUS and not self._policy.origins.is_trusted(request):
            access = Access()
        if refusal := access.refusal(user):
            if user is ANONYMOUS:
                raise self._challenge(request, refusal, None, self._scopes)
            # Clients replace their scopes with the ones named, so name those already held too.
            wanted = [scope for scope in self._scopes if scope in access.scopes or scope in (user.scopes or ())]
            raise self._challenge(request, refusal, "insufficient_scope", wanted)
        return user

    async def _identify(self, request: Request) -> User:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            return ANONYMOUS
        if user := await self._policy.authenticator.bearer(request, token.strip()):
            return user
        refusal = ToolError("unauthenticated", "The token is not valid, or no longer. Refresh it or sign in again.")
        raise self._challenge(request, refusal, "invalid_token", self._scopes)

    def _access(self, incoming: Incoming) -> Access:
        if incoming.method == "tools/call" and (tool := self._server.tools.get(incoming.name)):
            return tool.access if self._mixed or not tool.access.anonymous else Access()
        widget = incoming.method == "resources/read" and self._server.widgets.find(incoming.params.get("uri"))
        open_to_all = incoming.method in _DISCOVERY or incoming.method.startswith("notifications/") or widget
        return Access(anonymous=self._mixed and bool(open_to_all))

    def _challenge(self, request: Request, refusal: ToolError, error: str | None, scopes: Sequence[str]) -> Challenge:
        return Challenge(refusal, self._policy.authenticator.challenge(request, error, scopes))
