import accounts
from website import site

from bothways import App, SiteLogin, User
from bothways.openapi import route_tools

login = SiteLogin(
    login_url="/login",
    user=lambda request: User(found.name, found.name) if (found := accounts.current_account(request)) else None,
    load_user=lambda name: User(name, name) if name in accounts.ACCOUNTS else None,
    credentials=lambda user: {"X-API-Key": accounts.ACCOUNTS[user.id].api_key},
)
tools = App("dashboard", title="Sales", sign_in=login)
tools.include(route_tools(site, include=["GET /api/*"]))
app = tools.wrap(site)
