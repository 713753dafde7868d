from django import forms
from django.contrib.auth.decorators import login_required
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from trips import planning


class StopForm(forms.Form):
    place = forms.IntegerField()
    day = forms.IntegerField(required=False)  # without one, the stop is removed


@never_cache  # or Back would show the page after Sign out
@login_required
def home(request: HttpRequest) -> HttpResponse:
    first = planning.visible_trips(request.user.pk or 0).first()
    return redirect("trip", first.pk) if first else render(request, "trips/none.html")


@never_cache
@login_required
def trip(request: HttpRequest, trip_id: int) -> HttpResponse:
    user_id, problem = request.user.pk or 0, None
    if request.method == "POST":
        try:
            _change(user_id, trip_id, StopForm(request.POST))
            return redirect("trip", trip_id)
        except ValidationError as error:
            problem = error.messages[0]
    found = planning.get_trip(user_id, trip_id)
    context = {
        "trip": found,
        "days": planning.itinerary(found),
        "options": planning.options(found),
        "may_change": found.owner_id == user_id,
        "problem": problem,
    }
    return render(request, "trips/trip.html", context, status=400 if problem else 200)


def _change(user_id: int, trip_id: int, form: StopForm) -> None:
    if not form.is_valid():
        raise ValidationError("Choose a place and a day.")
    if form.cleaned_data["day"] is None:
        planning.remove_stop(user_id, trip_id, form.cleaned_data["place"])
    else:
        planning.add_stop(user_id, trip_id, form.cleaned_data["place"], form.cleaned_data["day"])
