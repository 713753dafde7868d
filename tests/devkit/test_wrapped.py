"""An existing site, under `bothways dev` and `serve`."""

import contextlib

import httpx2
import pytest
from starlette.applications import Starlette
from starlette.responses import HTMLResponse

from bothways import App, SetupError
from bothways.testing import serve
from bothways.testing.framing import framed_by

ALLOWED = "frame-ancestors 'self' http://127.0.0.1:8790"


@pytest.mark.parametrize(
    ("headers", "policies"),
    [
        ({}, []),
        ({"X-Frame-Options": "DENY"}, [ALLOWED]),
        (
            {"Content-Security-Policy": "img-src *; Frame-Ancestors 'none'; base-uri 'none'"},
            [f"img-src *; {ALLOWED}; base-uri 'none'"],
        ),
    ],
)
async def test_a_site_that_refuses_frames_admits_the_dev_host_alone(headers, policies):
    site = framed_by(HTMLResponse("<p>Home</p>", headers=headers), ["http://127.0.0.1:8790"])
    async with httpx2.AsyncClient(transport=httpx2.ASGITransport(site)) as http:
        response = await http.get("http://127.0.0.1/")
    assert response.headers.get_list("content-security-policy") == policies
    assert "x-frame-options" not in response.headers


async def test_a_site_that_fails_to_start_gives_a_short_message_after_its_own_error(caplog):
    @contextlib.asynccontextmanager
    async def lifespan(_site):
        raise KeyError("API_KEY")
        yield

    with pytest.raises(SetupError, match="site failed to start"):
        async with serve(App("shop").wrap(Starlette(lifespan=lifespan))):
            pass
    assert "KeyError: 'API_KEY'" in caplog.text
