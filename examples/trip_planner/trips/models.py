from django.contrib.auth.models import User
from django.db import models


class Place(models.Model):
    name = models.CharField(max_length=80)
    x = models.IntegerField(help_text="Map units of 100 m, from the west edge.")
    y = models.IntegerField(help_text="Map units of 100 m, from the north edge.")
    hours = models.FloatField(help_text="How long a visit takes.")
    price = models.PositiveIntegerField(help_text="In euros.")


class Trip(models.Model):
    name = models.CharField(max_length=80)
    days = models.PositiveIntegerField()
    base = models.ForeignKey(Place, models.PROTECT, help_text="Where each day starts and ends.")
    owner = models.ForeignKey(User, models.CASCADE, related_name="own_trips")
    viewers = models.ManyToManyField(User, related_name="shared_trips")


class Stop(models.Model):
    trip = models.ForeignKey(Trip, models.CASCADE, related_name="stops")
    place = models.ForeignKey(Place, models.PROTECT)
    day = models.PositiveIntegerField()

    class Meta:
        constraints = (models.UniqueConstraint(fields=["trip", "place"], name="visit_once"),)
