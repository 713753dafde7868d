"""All the Python that Bothways adds to the dashboard."""

from datetime import date

import accounts
import sales
from starlette.requests import HTTPConnection
from website import site

from bothways import App, Caller, SiteLogin, ToolError, User


def current_user(connection: HTTPConnection) -> User | None:
    account = accounts.current_account(connection)
    return User(account.name, account.name) if account else None


tools = App("dashboard", title="Sales", sign_in=SiteLogin(user=current_user, login_url="/login"))


@tools.tool(read_only=True)
def get_sales(caller: Caller, start: date, end: date, region: str | None = None) -> sales.Report:
    """Read the daily revenue between two days of 2025, without changing the chart. It is sample data.

    Args:
        start: The first day.
        end: The last day, which is included.
        region: North or South. By default, all that the person may see.
    """
    try:
        return sales.report(accounts.ACCOUNTS[caller.id], start, end, region)
    except PermissionError as error:
        raise ToolError("forbidden", str(error)) from None
    except ValueError as error:
        raise ToolError("invalid_input", str(error)) from None


app = tools.wrap(site)
