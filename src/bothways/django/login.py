"""Signing in with Django's own login page and sessions."""

import inspect
import time
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any

from django.conf import global_settings, settings
from django.contrib import auth
from django.http import HttpRequest
from django.middleware import csrf
from django.shortcuts import resolve_url
from django.urls import NoReverseMatch, is_valid_path
from django.utils.crypto import get_random_string
from starlette.requests import HTTPConnection

from bothways.auth import SiteLogin
from bothways.core.caller import User
from bothways.core.errors import SetupError
from bothways.core.log import logger
from bothways.django.calls import find_account, fresh_connections, set_up

SESSION_SECONDS = 900
MAX_SESSIONS = 10_000


class DjangoLogin(SiteLogin):
    """A `SiteLogin` made from Django's settings. A user who is deactivated or deleted loses access at once.

    Args:
        login_url: By default, `LOGIN_URL`.
        options: Any of `SiteLogin`'s functions, in place of ours. Plain `def` ones may use the ORM.
    """

    def __init__(self, *, login_url: str | None = None, **options: Callable[[Any], Any]) -> None:
        set_up()
        try:
            login_url = resolve_url(login_url or settings.LOGIN_URL)
        except NoReverseMatch:
            raise SetupError(f"No URL is named {login_url or settings.LOGIN_URL!r}. Correct login_url=.") from None
        if login_url == global_settings.LOGIN_URL and not is_valid_path(login_url):
            advice = 'Set LOGIN_URL, or pass one, as in DjangoLogin(login_url="admin:login").'
            logger.warning("No view is at Django's default %s, so nobody can sign in. %s", login_url, advice)
        ours: dict[str, Any] = {"user": _user_of, "load_user": _load_user, "credentials": _Sessions().headers}
        functions = {name: _with_connections(each) for name, each in (ours | options).items()}
        super().__init__(login_url=login_url, **functions)


def _with_connections(function: Any) -> Any:
    return function if not callable(function) or inspect.iscoroutinefunction(function) else partial(_call, function)


def _call(function: Callable[[Any], Any], argument: Any) -> Any:
    with fresh_connections():
        return function(argument)


def _session(key: str | None = None) -> Any:
    return import_module(settings.SESSION_ENGINE).SessionStore(key)


def _user_of(connection: HTTPConnection) -> User | None:
    request = HttpRequest()
    request.session = _session(connection.cookies.get(settings.SESSION_COOKIE_NAME))
    # After a change of SECRET_KEY, Django renames the session. The browser would never hear its new name from us.
    request.session.cycle_key = lambda: None
    account = auth.get_user(request)
    return _as_user(account) if account.is_authenticated else None


def _load_user(user_id: str) -> User | None:
    account = find_account(user_id)
    return _as_user(account) if account else None


def _as_user(account: Any) -> User:
    return User(account.pk, account.get_username(), email=getattr(account, account.get_email_field_name(), "") or None)


class _Sessions:
    """Brief sessions of our own, so that the site's middleware and CSRF check see a signed-in browser."""

    def __init__(self) -> None:
        self._open: dict[tuple[str, str], tuple[str, str, float]] = {}

    def headers(self, user: User) -> dict[str, str] | None:
        if (account := find_account(user.id)) is None:
            return None
        holder = (user.id, account.get_session_auth_hash())  # a new password ends a session
        key, token, until = self._open.get(holder, ("", "", 0.0))
        if until < time.time() or not _session().exists(key):
            if len(self._open) >= MAX_SESSIONS:
                self._open.clear()
            key, token, _ = self._open[holder] = self._start(account)
        header = settings.CSRF_HEADER_NAME.removeprefix("HTTP_").replace("_", "-")
        return {"cookie": f"{settings.SESSION_COOKIE_NAME}={key}; {settings.CSRF_COOKIE_NAME}={token}", header: token}

    def _start(self, account: Any) -> tuple[str, str, float]:
        # Not `auth.login`, which would announce a login and move `last_login`.
        session, token = _session(), get_random_string(csrf.CSRF_SECRET_LENGTH)
        backends = zip(settings.AUTHENTICATION_BACKENDS, auth.get_backends(), strict=True)
        knowing = (path for path, each in backends if hasattr(each, "get_user") and each.get_user(account.pk))
        session[auth.BACKEND_SESSION_KEY] = next(knowing, "")
        session[auth.SESSION_KEY] = account._meta.pk.value_to_string(account)
        session[auth.HASH_SESSION_KEY] = account.get_session_auth_hash()
        session[csrf.CSRF_SESSION_KEY] = token
        session.set_expiry(SESSION_SECONDS)
        session.save()
        return session.session_key, token, time.time() + SESSION_SECONDS - 300
