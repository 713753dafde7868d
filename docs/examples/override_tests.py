from typing import Annotated

import pytest

from bothways import App, Depends


def exchange_rate() -> float:
    raise ConnectionError("A test must not call the bank.")


@pytest.fixture
def app():
    app = App("shop")

    @app.tool(read_only=True)
    def convert(amount: float, rate: Annotated[float, Depends(exchange_rate)]) -> float:
        """Convert an amount to euros."""
        return amount * rate

    return app


async def test_an_amount_is_converted(app, client):
    app.dependency_overrides[exchange_rate] = lambda: 0.5
    assert await client.call("convert", amount=8) == {"result": 4}
