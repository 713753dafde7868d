"""The FastAPI site as it was before Bothways. It still runs alone: `uvicorn website:site`."""

from datetime import date
from pathlib import Path
from typing import Annotated
from urllib.parse import urlencode

import accounts
import sales
from fastapi import Depends, FastAPI, Form, HTTPException, Request, Response
from fastapi.responses import RedirectResponse
from fastapi.staticfiles import StaticFiles
from fastapi.templating import Jinja2Templates

HERE = Path(__file__).parent
Visitor = Annotated[accounts.Account | None, Depends(accounts.current_account)]

site = FastAPI(openapi_url=None)
site.mount("/static", StaticFiles(directory=HERE / "static"))
templates = Jinja2Templates(HERE / "templates")


@site.get("/")
def dashboard(request: Request, account: Visitor) -> Response:
    if account is None:
        return RedirectResponse(f"/login?{urlencode({'next': f'/?{request.url.query}'})}")
    private = {"Cache-Control": "no-store"}  # or Back would show the page after Sign out
    return templates.TemplateResponse(request, "dashboard.html", {"account": account}, headers=private)


@site.get("/api/sales")
def get_sales(account: Visitor, start: date, end: date, region: sales.Region | None = None) -> sales.Report:
    """Read the daily revenue between two days of 2025, both included, in one region or all. It is sample data."""
    if account is None:
        raise HTTPException(401, "Sign in again.")
    try:
        return sales.report(account, start, end, region)
    except PermissionError as error:
        raise HTTPException(403, str(error)) from None
    except ValueError as error:
        raise HTTPException(400, str(error)) from None


@site.get("/login")
def login_form(request: Request) -> Response:
    return templates.TemplateResponse(request, "login.html")


@site.post("/login")
def login(request: Request, name: Annotated[str, Form()], password: Annotated[str, Form()]) -> Response:
    token = accounts.sign_in(name, password)
    if token is None:
        return templates.TemplateResponse(request, "login.html", {"failed": True}, status_code=401)
    target = request.query_params.get("next", "/")
    on_this_site = target.startswith("/") and not target.startswith(("//", "/\\"))
    response = RedirectResponse(target if on_this_site else "/", 303)
    response.set_cookie(accounts.COOKIE, token, httponly=True, secure=request.url.scheme == "https")
    return response


@site.post("/logout")
def logout(request: Request) -> Response:
    accounts.sign_out(request)
    response = RedirectResponse("/login", 303)
    response.delete_cookie(accounts.COOKIE)
    return response
