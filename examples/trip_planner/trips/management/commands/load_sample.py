from typing import Any

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.core.management.base import BaseCommand, CommandError
from django.db import transaction

from trips.models import Place, Stop, Trip

# Sample data: the island does not exist. Name, x, y, hours, price.
PLACES = [
    ("Harbour", 215, 250, 0, 0),
    ("Old Town", 120, 222, 2.5, 0),
    ("Lighthouse", 68, 130, 1.5, 6),
    ("Crater Lake", 205, 135, 4, 12),
    ("Vineyard", 305, 205, 2, 35),
    ("Sea Caves", 335, 105, 3, 48),
    ("North Beach", 165, 62, 3, 0),
    ("Observatory", 262, 70, 2, 18),
]


class Command(BaseCommand):
    help = "Create two sample accounts and a trip on a made-up island."

    @transaction.atomic
    def handle(self, *args: Any, **options: Any) -> None:
        if Trip.objects.exists():
            raise CommandError("The sample data is loaded already.")
        owner, viewer = (
            User.objects.create(username=name, password=make_password("sample")) for name in ("owner", "viewer")
        )
        places = [Place.objects.create(name=n, x=x, y=y, hours=h, price=p) for n, x, y, h, p in PLACES]
        trip = Trip.objects.create(name="Two days on Sample Island", days=2, base=places[0], owner=owner)
        trip.viewers.add(viewer)
        for day, place in ((1, places[1]), (1, places[2]), (2, places[4])):
            Stop.objects.create(trip=trip, place=place, day=day)
        self.stdout.write("Sign in as owner or viewer, with the password sample.")
