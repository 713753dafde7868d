"""A FastAPI site with the shapes that real ones have."""

import asyncio
from contextlib import asynccontextmanager
from datetime import datetime
from typing import Annotated, Literal

from fastapi import (
    APIRouter,
    BackgroundTasks,
    Body,
    Cookie,
    Depends,
    FastAPI,
    Form,
    Header,
    HTTPException,
    Query,
    Request,
)
from fastapi.responses import Response
from pydantic import BaseModel, Field


class Category(BaseModel):
    name: str
    parent: "Category | None" = None


class NewOrder(BaseModel):
    title: str = Field(min_length=1, pattern=r"^\p{L}")
    note: str | None = "none yet"
    category: Category | None = None
    due: datetime | None = None


class OrderChange(BaseModel):
    id: int | None = None
    title: str = "Untitled"
    note: str | None = None


class Order(NewOrder):
    id: int
    owner: str


def signed_in(authorization: Annotated[str, Header()] = "") -> str:
    if not authorization.startswith("Site "):
        raise HTTPException(401, "Not authenticated")
    return authorization.removeprefix("Site ")


Owner = Annotated[str, Depends(signed_in)]


def make_site():  # noqa: C901  # routes, not branches
    @asynccontextmanager
    async def lifespan(_):
        yield {"orders": {}}

    site = FastAPI(lifespan=lifespan, generate_unique_id_function=lambda route: route.name.title().replace("_", ""))
    site.state.seen, site.state.mail_may_go = [], asyncio.Event()
    api = APIRouter(prefix="/api")

    @site.middleware("http")
    async def record(request, call_next):
        site.state.seen.append(request)
        return await call_next(request)

    def own_order(request: Request, owner: Owner, id: int) -> Order:
        if id not in request.state.orders:
            raise HTTPException(404, "Order not found")
        if request.state.orders[id].owner != owner:
            raise HTTPException(403, "Not enough permissions")
        return request.state.orders[id]

    @api.get("/orders")
    def list_orders(request: Request, owner: Owner, limit: int = 100) -> list[Order]:
        """List your orders."""
        return [each for each in request.state.orders.values() if each.owner == owner][:limit]

    @api.post("/orders", status_code=201)
    def create_order(request: Request, owner: Owner, order: NewOrder, tasks: BackgroundTasks) -> Order:
        async def send_mail():
            await site.state.mail_may_go.wait()
            raise ConnectionError("The mail server is down.")

        tasks.add_task(send_mail)
        orders = request.state.orders
        return orders.setdefault(len(orders) + 1, Order(id=len(orders) + 1, owner=owner, **order.model_dump()))

    @api.patch("/orders/{id}")
    def update_order(order: Annotated[Order, Depends(own_order)], change: OrderChange) -> Order:
        vars(order).update(change.model_dump(exclude_unset=True))
        return order

    @api.delete("/orders/{id}", status_code=204)
    def delete_order(request: Request, order: Annotated[Order, Depends(own_order)]) -> None:
        del request.state.orders[order.id]

    @api.get("/users/me")
    def read_me(owner: Owner) -> str:
        return owner

    @api.get("/users/secrets", include_in_schema=False)
    def read_secrets() -> str:
        return "secret"

    @api.get("/users/{name}")
    def read_user(name: str) -> str:
        return f"user {name}"

    @api.get("/search")
    def search(
        tag: Annotated[list[Literal["a", "b"]], Query()],
        exact: bool | None = None,
        tenant: str = "",
        trace: Annotated[str, Header()] = "",
        theme: Annotated[str, Cookie()] = "",
    ) -> dict:
        return {"tag": tag, "exact": exact, "tenant": tenant}

    @api.post("/feedback")
    def send_feedback(text: Annotated[str, Form()], stars: Annotated[list[int], Form()]) -> dict:
        return {"text": text, "stars": stars}

    @api.put("/ranking")
    def set_ranking(ids: Annotated[list[int], Body()]) -> list[int]:
        return ids

    @api.get("/crash")
    def crash() -> Response:
        raise RuntimeError("password=hunter2")

    site.include_router(api)
    return site
