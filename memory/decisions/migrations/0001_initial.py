import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("ledger", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Batch",
            fields=[
                ("id", models.CharField(max_length=30, primary_key=True, serialize=False)),
                ("total", models.IntegerField()),
                ("created", models.DateTimeField(auto_now_add=True, db_index=True)),
                (
                    "tenant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="ledger.tenant"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="BatchRequest",
            fields=[
                ("id", models.CharField(max_length=30, primary_key=True, serialize=False)),
                ("subject", models.CharField(blank=True, max_length=30)),
                ("written", models.BigIntegerField()),
                ("position", models.BigIntegerField()),
                ("created", models.DateTimeField()),
                ("sealed", models.BinaryField()),
                ("batch", models.CharField(db_index=True, max_length=30)),
                ("number", models.IntegerField()),
                (
                    "state",
                    models.CharField(
                        choices=[("waiting", "Waiting"), ("done", "Done"), ("failed", "Failed")],
                        default="waiting",
                        max_length=7,
                    ),
                ),
                ("error", models.TextField(blank=True, help_text="A refusal's text, which quotes nothing.")),
                (
                    "tenant",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="ledger.tenant",
                    ),
                ),
            ],
            options={
                "abstract": False,
                "indexes": [
                    models.Index(fields=["tenant", "position"], name="decisions_b_tenant__6f6664_idx"),
                    models.Index(fields=["subject", "written"], name="decisions_b_subject_039f09_idx"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Decision",
            fields=[
                ("id", models.CharField(max_length=30, primary_key=True, serialize=False)),
                ("subject", models.CharField(blank=True, db_index=True, max_length=30)),
                (
                    "used",
                    models.TextField(
                        blank=True, help_text="The ids of its lines and rules, separated by spaces."
                    ),
                ),
                (
                    "request",
                    models.CharField(blank=True, db_index=True, help_text="If from a batch.", max_length=30),
                ),
                ("result", models.BinaryField()),
                ("labelled", models.BooleanField(default=False)),
                ("created", models.DateTimeField(auto_now_add=True, db_index=True)),
                (
                    "tenant",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="ledger.tenant",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["tenant", "labelled", "id"], name="decisions_d_tenant__4b0b87_idx")
                ],
            },
        ),
        migrations.CreateModel(
            name="GoldenCase",
            fields=[
                ("id", models.CharField(max_length=30, primary_key=True, serialize=False)),
                ("subject", models.CharField(blank=True, max_length=30)),
                ("written", models.BigIntegerField()),
                ("position", models.BigIntegerField()),
                ("created", models.DateTimeField()),
                ("sealed", models.BinaryField()),
                (
                    "used",
                    models.TextField(
                        blank=True,
                        help_text="The ids of the lines and rules that its decision has used, separated by spaces.",
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="ledger.tenant",
                    ),
                ),
            ],
            options={
                "abstract": False,
                "indexes": [
                    models.Index(fields=["tenant", "position"], name="decisions_g_tenant__f13d20_idx"),
                    models.Index(fields=["subject", "written"], name="decisions_g_subject_2e69e6_idx"),
                ],
            },
        ),
        migrations.CreateModel(
            name="TrainingCase",
            fields=[
                ("id", models.CharField(max_length=30, primary_key=True, serialize=False)),
                ("subject", models.CharField(blank=True, max_length=30)),
                ("written", models.BigIntegerField()),
                ("position", models.BigIntegerField()),
                ("created", models.DateTimeField()),
                ("sealed", models.BinaryField()),
                ("model", models.CharField(db_index=True, max_length=30)),
                (
                    "used",
                    models.TextField(
                        blank=True,
                        help_text="The ids of the lines and rules that its decision has used, separated by spaces.",
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="ledger.tenant",
                    ),
                ),
            ],
            options={
                "abstract": False,
                "indexes": [
                    models.Index(fields=["tenant", "position"], name="decisions_t_tenant__b2e3d9_idx"),
                    models.Index(fields=["subject", "written"], name="decisions_t_subject_537a0d_idx"),
                ],
            },
        ),
        migrations.CreateModel(
            name="TunedModel",
            fields=[
                ("id", models.CharField(max_length=30, primary_key=True, serialize=False)),
                ("subject", models.CharField(blank=True, max_length=30)),
                ("written", models.BigIntegerField()),
                ("position", models.BigIntegerField()),
                ("created", models.DateTimeField()),
                ("sealed", models.BinaryField()),
                (
                    "tenant",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="ledger.tenant",
                    ),
                ),
            ],
            options={
                "abstract": False,
                "indexes": [
                    models.Index(fields=["tenant", "position"], name="decisions_t_tenant__b3e1da_idx"),
                    models.Index(fields=["subject", "written"], name="decisions_t_subject_14ce45_idx"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Weights",
            fields=[
                ("id", models.CharField(max_length=30, primary_key=True, serialize=False)),
                ("subject", models.CharField(blank=True, max_length=30)),
                ("written", models.BigIntegerField()),
                ("position", models.BigIntegerField()),
                ("created", models.DateTimeField()),
                ("sealed", models.BinaryField()),
                ("model", models.CharField(max_length=30, unique=True)),
                ("cases", models.IntegerField()),
                ("accuracy", models.FloatField(help_text="On the cases that it was trained on.")),
                (
                    "accuracy_before",
                    models.FloatField(help_text="That of the weights it replaced, or of none, on the same."),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="ledger.tenant",
                    ),
                ),
            ],
            options={
                "verbose_name": "set of weights",
                "verbose_name_plural": "sets of weights",
                "abstract": False,
                "indexes": [
                    models.Index(fields=["tenant", "position"], name="decisions_w_tenant__7844df_idx"),
                    models.Index(fields=["subject", "written"], name="decisions_w_subject_2a3c4b_idx"),
                ],
            },
        ),
    ]
