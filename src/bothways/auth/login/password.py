"""Signing in with a name and password, and the two ways to get an account in a browser."""

import asyncio
from collections.abc import Callable, Sequence
from typing import TypeVar

import anyio
from sqlalchemy import Connection, RowMapping
from starlette.datastructures import QueryParams
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from bothways.auth import accounts, credentials
from bothways.auth.context import AuthContext
from bothways.auth.login import Login
from bothways.auth.pages import next_path, page_route, read_form, redirect, render
from bothways.auth.passwords import check_password, hash_password
from bothways.auth.throttle import Limit, address_of
from bothways.core.errors import ToolError

T = TypeVar("T")
SETUP = "/bothways/setup"
# The tightest limit is per name and address, so that a stranger's guesses do not lock the owner out.
PER_NAME_AND_ADDRESS = Limit("guess", 10, 900)
PER_ADDRESS = Limit("guess from", 100, 900)
PER_NAME = Limit("guess at", 100, 900)
SIGN_UPS = Limit("sign-up", 20, 3600)
WRONG = "The name or password is wrong."
SPENT = "This link has been used or has expired. While there is no account, each start prints a new one."


class PasswordLogin(Login):
    def __init__(self, context: AuthContext) -> None:
        super().__init__(context)
        self._database = context.database
        # Each hash takes 64 MiB and a core.
        self._hashing = anyio.CapacityLimiter(2)

    def routes(self) -> Sequence[Route]:
        return [
            *super().routes(),
            page_route(self.context, SETUP, self._set_up),
            page_route(self.context, "/bothways/signup", self._sign_up),
        ]

    def welcome(self, base_url: str) -> str | None:
        with self._database.transaction(write=True) as db:
            code = accounts.new_setup_code(db)
        return code and f"Create the first account with this one-time link: {base_url}{SETUP}?code={code}"

    async def page(self, request: Request) -> Response:
        form, error = await read_form(request), None
        if request.method == "POST":
            try:
                account = await self._verify(request, form.get("username", ""), form.get("password", ""))
                cookie = await self._database.run(lambda db: self._log_in(db, account), write=True)
                return await self.context.hand_over(request, redirect(next_path(request)), cookie)
            except ToolError as failure:
                error = failure
        started = await self._database.run(accounts.any_exist)
        values = {"username": form.get("username", ""), "sign_up": self.context.settings.sign_up}
        return render(self.context, request, "login", error, next=next_path(request), started=started, **values)

    async def change_password(self, request: Request, account: RowMapping, form: QueryParams) -> str:
        """Sign every browser out, and return a new login for this one."""
        try:
            await self._verify(request, account["login"], form.get("current", ""))
        except ToolError as error:
            raise ToolError("The current password is wrong.") if error.message == WRONG else error from None
        hashed = await self._slowly(hash_password, form.get("password", ""))

        def change(db: Connection) -> str:
            self._hold(db, account)
            accounts.set_password(self._database, account["id"], hashed, disconnect=False)
            return self._cookie(db, account["id"])

        return await self._database.run(change, write=True)

    async def _verify(self, request: Request, name: str, password: str) -> RowMapping:
        login, address = accounts.login_of(name), address_of(request)
        limits = {PER_NAME_AND_ADDRESS: f"{address} {login}", PER_ADDRESS: address, PER_NAME: login}

        def begin(db: Connection) -> RowMapping | None:
            for limit, subject in limits.items():
                limit.spend(self._database, subject)
            return accounts.by_login(db, name)

        def forgive(db: Connection) -> None:
            for limit, subject in limits.items():
                limit.refund(self._database, subject)

        account = await self._database.run(begin, write=True)
        right = await self._slowly(check_password, password, account["password_hash"] if account else None)
        if not (right and account):
            raise ToolError(WRONG)
        await self._database.run(forgive, write=True)
        return account

    def _log_in(self, db: Connection, account: RowMapping) -> str:
        self._hold(db, account)
        return self._cookie(db, account["id"])

    def _hold(self, db: Connection, account: RowMapping) -> None:
        """Hashing is slow: make sure that no reset or removal came in between, and that none does now."""
        if accounts.hold(db, account["id"]) != account["password_hash"]:
            raise ToolError(WRONG)

    def _cookie(self, db: Connection, user_id: str) -> str:
        return credentials.log_in(db, self.context.name, user_id, self.context.settings.login_seconds)

    async def _set_up(self, request: Request) -> Response:
        code = request.query_params.get("code", "")
        if not await self._database.run(lambda db: credentials.is_live(db, code, "setup")):
            raise ToolError("not_found", SPENT)
        return await self._create(request, setup_code=code)

    async def _sign_up(self, request: Request) -> Response:
        # The first account inherits what was made under --no-auth, so it is never a stranger's to take.
        if not (self.context.settings.sign_up and await self._database.run(accounts.any_exist)):
            raise ToolError("not_found", "Sign-up is closed. Ask this app's operator for an account.")
        if request.method == "POST":
            await asyncio.to_thread(SIGN_UPS.spend, self._database, address_of(request))
        return await self._create(request, setup_code=None)

    async def _create(self, request: Request, setup_code: str | None) -> Response:
        form, error = await read_form(request), None
        name = form.get("username", "")

        def create(db: Connection) -> str:
            if setup_code is not None and not accounts.spend_setup_code(db, setup_code):
                raise ToolError("not_found", SPENT)
            return self._cookie(db, accounts.create(self._database, name, hashed).id)

        if request.method == "POST":
            try:
                hashed = await self._slowly(hash_password, form.get("password", ""))
                cookie = await self._database.run(create, write=True)
                return await self.context.hand_over(request, redirect(next_path(request)), cookie)
            except ToolError as failure:
                error = failure
        return render(
            self.context, request, "create", error, username=name, first=setup_code is not None, next=next_path(request)
        )

    async def _slowly(self, work: Callable[..., T], *arguments: object) -> T:
        return await anyio.to_thread.run_sync(work, *arguments, limiter=self._hashing)
