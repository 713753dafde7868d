# ruff: noqa: RUF012  (written by makemigrations)
import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Place",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=80)),
                ("x", models.IntegerField(help_text="Map units of 100 m, from the west edge.")),
                ("y", models.IntegerField(help_text="Map units of 100 m, from the north edge.")),
                ("hours", models.FloatField(help_text="How long a visit takes.")),
                ("price", models.PositiveIntegerField(help_text="In euros.")),
            ],
        ),
        migrations.CreateModel(
            name="Trip",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=80)),
                ("days", models.PositiveIntegerField()),
                (
                    "base",
                    models.ForeignKey(
                        help_text="Where each day starts and ends.",
                        on_delete=django.db.models.deletion.PROTECT,
                        to="trips.place",
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="own_trips",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("viewers", models.ManyToManyField(related_name="shared_trips", to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name="Stop",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("day", models.PositiveIntegerField()),
                ("place", models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to="trips.place")),
                (
                    "trip",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="stops", to="trips.trip"
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("trip", "place"), name="visit_once")],
            },
        ),
    ]
