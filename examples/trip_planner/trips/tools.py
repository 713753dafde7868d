"""What Bothways adds to the site: its login, and tools that call its own functions."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.contrib import auth
from django.contrib.sessions.backends.db import SessionStore
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import close_old_connections, transaction
from django.db.models.signals import post_delete, post_save
from django.dispatch import receiver
from django.http import Http404, HttpRequest
from starlette.requests import HTTPConnection

from bothways import App, Caller, SiteLogin, ToolError, User
from trips import planning
from trips.models import Place, Stop, Trip

Json = dict[str, Any]


@contextmanager
def as_a_view() -> Iterator[None]:
    """Do what Django does around a view: turn its exceptions into answers, and release the connection."""
    try:
        yield
    except Http404 as error:
        raise ToolError("not_found", f"{error} Call list_trips.") from None
    except PermissionDenied as error:
        raise ToolError("forbidden", str(error)) from None
    except ValidationError as error:
        raise ToolError("invalid_input", " ".join(error.messages)) from None
    finally:
        close_old_connections()


def current_user(connection: HTTPConnection) -> User | None:
    request = HttpRequest()
    request.session = SessionStore(connection.cookies.get(settings.SESSION_COOKIE_NAME))
    with as_a_view():
        user = auth.get_user(request)
    return User(str(user.pk), user.get_username()) if user.is_authenticated else None


tools = App("trips", title="Trip planner", sign_in=SiteLogin(user=current_user, login_url="/login/"))


@tools.tool(read_only=True)
def list_trips(caller: Caller) -> Json:
    """List the person's trips, each with its itinerary and the places that could be added. It is sample data."""
    with as_a_view():
        return {"trips": [_trip(trip) for trip in planning.visible_trips(int(caller.id))]}


@tools.tool(read_only=True)
def compare_options(caller: Caller, trip_id: int, day: int) -> Json:
    """Compare the places that could be added to a day: the day's distance, hours and price with each one."""
    with as_a_view():
        trip = planning.get_trip(int(caller.id), trip_id)
        now = planning.get_day(trip, day)
        options = [{**_place(place), "day_with_it": _totals(now.plus(place))} for place in planning.options(trip)]
        return {"day_now": _totals(now), "options": options}


@tools.tool(destructive=False)
def add_stop(caller: Caller, trip_id: int, place_id: int, day: int) -> Json:
    """Add a place to the end of a day. The person's map shows it at once."""
    with as_a_view():
        return _trip(planning.add_stop(int(caller.id), trip_id, place_id, day))


@tools.tool(destructive=True)
def remove_stop(caller: Caller, trip_id: int, place_id: int) -> Json:
    """Take a place out of the itinerary."""
    with as_a_view():
        return _trip(planning.remove_stop(int(caller.id), trip_id, place_id))


@receiver([post_save, post_delete], sender=Stop)
def refresh_open_pages(instance: Stop, **_: Any) -> None:
    """A tool refreshes only its caller's pages. This covers the viewers, and the site's own forms."""
    people = [instance.trip.owner_id, *instance.trip.viewers.values_list("pk", flat=True)]
    transaction.on_commit(lambda: tools.changed(*map(str, people)))


def _place(place: Place) -> Json:
    return {"place_id": place.pk, "name": place.name, "hours": place.hours, "price_eur": place.price}


def _totals(day: planning.Day) -> Json:
    return {"km": day.km, "hours": day.hours, "price_eur": day.price, "fits_in_a_day": day.fits}


def _trip(trip: Trip) -> Json:
    days = planning.itinerary(trip)
    return {
        "trip_id": trip.pk,
        "name": trip.name,
        "days": [{"day": day.number, "stops": [*map(_place, day.places)], **_totals(day)} for day in days],
        "options": [*map(_place, planning.options(trip))],
    }
