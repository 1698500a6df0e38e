import uuid

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Receipt",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=64)),
                ("fingerprint", models.CharField(max_length=64)),
                ("conversation", models.CharField(max_length=200)),
                ("received_at", models.DateTimeField(auto_now_add=True)),
                ("extracted_at", models.DateTimeField(null=True)),
                (
                    "forgotten",
                    models.CharField(
                        blank=True,
                        choices=[("turn", "Turn"), ("conversation", "Conversation")],
                        max_length=20,
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="LaptopAnswer",
            fields=[
                (
                    "digest",
                    models.CharField(
                        help_text="Of the laptop's device code.",
                        max_length=32,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("machine", models.CharField(max_length=100)),
                ("is_confirmed", models.BooleanField()),
                ("is_collected", models.BooleanField(default=False)),
                ("answered_at", models.DateTimeField(auto_now_add=True)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Turn",
            fields=[
                (
                    "receipt",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="turn",
                        serialize=False,
                        to="detector.receipt",
                    ),
                ),
                (
                    "intake",
                    models.UUIDField(
                        default=uuid.uuid4,
                        help_text="The same for all that one command or upload brought in.",
                    ),
                ),
                ("format", models.CharField(max_length=30)),
                ("project", models.CharField(blank=True, max_length=200)),
                ("said_at", models.DateTimeField()),
                ("text", models.TextField()),
                ("assistant_before", models.TextField(blank=True)),
                ("user_before", models.TextField(blank=True)),
                ("quotable", models.BooleanField(default=True)),
            ],
        ),
        migrations.CreateModel(
            name="Laptop",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("name", models.CharField(max_length=100)),
                ("heard_at", models.DateTimeField()),
                (
                    "is_dismissed",
                    models.BooleanField(default=False, help_text="The warning that it has gone silent."),
                ),
                (
                    "token",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="accounts.apitoken",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("token", "name"), name="one_laptop_per_name")
                ],
            },
        ),
        migrations.CreateModel(
            name="ReadingPosition",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("path_digest", models.CharField(max_length=64)),
                ("bookmark", models.JSONField()),
                (
                    "user",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("user", "path_digest"), name="one_position_per_file")
                ],
            },
        ),
        migrations.AddIndex(
            model_name="receipt",
            index=models.Index(fields=["user", "conversation"], name="receipt_by_conversation"),
        ),
        migrations.AddConstraint(
            model_name="receipt",
            constraint=models.UniqueConstraint(fields=("user", "key"), name="one_receipt_per_key"),
        ),
        migrations.AddConstraint(
            model_name="receipt",
            constraint=models.UniqueConstraint(
                fields=("user", "fingerprint"), name="one_receipt_per_fingerprint"
            ),
        ),
    ]
