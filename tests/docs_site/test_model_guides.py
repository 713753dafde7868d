import asyncio
import json

import pytest

from bothways import SetupError
from bothways.apps.docs import create_app
from tests.docs_site.sample import open_site
from tests.support.model import Raw, scripted_model

ON = {"model_guides": True}


@pytest.fixture
def model(monkeypatch):
    with scripted_model() as model:
        for name, value in model.env.items():
            monkeypatch.setenv(name, value)
        yield model


async def test_a_model_writes_a_guide_whose_citations_link_to_their_sections(folder, model):
    model.replies.append("Forward the header [1], as in `hosts[1]`.")
    async with open_site(folder, options=ON) as site:
        html, url = await site.guide("behind a proxy")
        assert "(/guide/deployment#behind-a-proxy), as in `hosts[1]`." in await site.read(url)
        assert "not covered" in (await site.guide("kubernetes helm chart"))[0]
    assert '<a href="/guide/deployment#behind-a-proxy" rel="noopener noreferrer">[1]</a>' in html
    assert "generated on request" in html
    (request,) = model.requests
    assert "Section [1], Deployment: Behind a proxy\n\nForward the host header." in request["messages"][1]["content"]
    assert request["max_tokens"] == 1500


async def test_a_models_reasoning_is_dropped_and_an_index_is_no_citation(folder, model):
    model.replies.append("<think>Is it NOT COVERED? See [7].</think>\n\nForward hosts[0] [^1].")
    async with open_site(folder, options=ON) as site:
        _, url = await site.guide("behind a proxy")
        assert (await site.read(url)).startswith("Forward hosts[0] [\\[1\\]](/guide/deployment#behind-a-proxy).")


async def test_a_model_that_is_set_but_not_switched_on_gets_nothing(folder, model):
    async with open_site(folder) as site:
        assert "assembled" in (await site.guide("proxy"))[0]
    assert model.requests == []


async def test_a_guide_is_assembled_when_the_models_text_cannot_be_used(folder, model):
    cut = {"choices": [{"message": {"content": "Invented [1]"}, "finish_reason": "length"}]}
    reasons = [
        ("Invented.", "cited no section"),
        ("Invented [9].", "was not given"),
        ("Invented [1], see https://example.com/win", "not in the documentation"),
        ("Invented [1] <img src='https://example.com/a.png'>", "not in the documentation"),
        ("NOT COVERED", "found no answer"),
        (Raw(200, json.dumps(cut)), "too long"),
        (Raw(500, "Invented"), "did not answer"),
    ]
    async with open_site(folder, options=ON) as site:
        for reply, reason in reasons:
            model.replies.append(reply)
            html, _ = await site.guide("behind a proxy")
            assert reason in html
            assert "Forward the host header" in html
            assert "Invented" not in html


async def test_workers_share_the_daily_limit_and_a_restart_keeps_it(folder, model, database_url, tmp_path):
    usage = {"prompt_tokens": 600, "completion_tokens": 1400}
    model.default = Raw(200, json.dumps({"choices": [{"message": {"content": "Written [1]."}}], "usage": usage}))
    # A request reserves about 2,700 tokens and uses 2,000, so two fit and a third never does.
    settings = {"options": ON | {"daily_tokens": 6000}, "database_url": database_url, "home": tmp_path / "home"}
    async with open_site(folder, **settings) as first, open_site(folder, **settings) as second:
        guides = await asyncio.gather(*(site.guide("behind a proxy") for site in [first, second] * 3))
    assert sum("Written" in html for html, _ in guides) == 2
    async with open_site(folder, **settings) as site:
        assert "reached its limit" in (await site.guide("behind a proxy"))[0]
    async with open_site(folder / "guide", **settings) as other:
        assert "Written" in (await other.guide("behind a proxy"))[0]
    assert len(model.requests) == 3


@pytest.mark.parametrize(
    ("options", "message"),
    [(ON, "Set BOTHWAYS_MODEL"), (ON | {"writer": str}, "one writer"), ({"daily_tokens": 5}, "Give both")],
)
def test_options_that_cannot_work_stop_the_start(folder, monkeypatch, options, message):
    monkeypatch.delenv("BOTHWAYS_MODEL", raising=False)
    with pytest.raises(SetupError, match=message):
        create_app(folder, **options)
