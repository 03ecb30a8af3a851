import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("ledger", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Hold",
            fields=[
                ("id", models.CharField(max_length=30, primary_key=True, serialize=False)),
                (
                    "kind",
                    models.CharField(
                        choices=[("legal", "Legal hold"), ("restriction", "Restriction")], max_length=11
                    ),
                ),
                ("subject", models.CharField(db_index=True, max_length=30)),
                (
                    "record",
                    models.CharField(blank=True, help_text="Blank for the whole subject.", max_length=30),
                ),
                ("note", models.CharField(blank=True, max_length=30)),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                ("placed_by", models.CharField(blank=True, max_length=30)),
                ("released_at", models.DateTimeField(null=True)),
                ("released_by", models.CharField(blank=True, max_length=30)),
                ("release_note", models.CharField(blank=True, max_length=30)),
                (
                    "tenant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="ledger.tenant"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Alias",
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
                "verbose_name_plural": "aliases",
                "abstract": False,
                "indexes": [
                    models.Index(fields=["tenant", "position"], name="memory_alia_tenant__e0042e_idx"),
                    models.Index(fields=["subject", "written"], name="memory_alia_subject_aa3650_idx"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Memory",
            fields=[
                ("id", models.CharField(max_length=30, primary_key=True, serialize=False)),
                ("subject", models.CharField(blank=True, max_length=30)),
                ("written", models.BigIntegerField()),
                ("position", models.BigIntegerField()),
                ("created", models.DateTimeField()),
                ("sealed", models.BinaryField()),
                ("layer", models.SmallIntegerField(default=1)),
                ("confidence", models.FloatField(default=1.0)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("active", "Active"),
                            ("masked", "Masked"),
                            ("deleted", "Soft-deleted"),
                            ("superseded", "Superseded"),
                            ("merged", "Merged"),
                        ],
                        default="active",
                        max_length=10,
                    ),
                ),
                (
                    "derived_from",
                    models.TextField(blank=True, help_text="The ids of its sources, separated by spaces."),
                ),
                ("replaced_by", models.CharField(blank=True, max_length=30)),
                (
                    "origin_time",
                    models.CharField(
                        blank=True,
                        help_text="When it was first written, if that was before an import or a claim.",
                        max_length=27,
                    ),
                ),
                ("vector", models.BinaryField(help_text="Sealed under the memory's own key.", null=True)),
                (
                    "vector_revision",
                    models.BigIntegerField(help_text="`Subject.vectors` when it got its vector.", null=True),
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
                "verbose_name_plural": "memories",
                "abstract": False,
                "indexes": [
                    models.Index(fields=["tenant", "position"], name="memory_memo_tenant__83878f_idx"),
                    models.Index(fields=["subject", "written"], name="memory_memo_subject_9fcc13_idx"),
                    models.Index(
                        condition=models.Q(("vector__isnull", True)),
                        fields=["subject", "written"],
                        name="memory_unindexed",
                    ),
                    models.Index(
                        condition=models.Q(("vector_revision__isnull", False)),
                        fields=["subject", "vector_revision"],
                        name="memory_indexed",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Rule",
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
                    models.Index(fields=["tenant", "position"], name="memory_rule_tenant__4e559c_idx"),
                    models.Index(fields=["subject", "written"], name="memory_rule_subject_c1657a_idx"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Subject",
            fields=[
                ("id", models.CharField(max_length=30, primary_key=True, serialize=False)),
                ("subject", models.CharField(blank=True, max_length=30)),
                ("written", models.BigIntegerField()),
                ("position", models.BigIntegerField()),
                ("created", models.DateTimeField()),
                ("sealed", models.BinaryField()),
                (
                    "revision",
                    models.BigIntegerField(
                        default=0, help_text="Rises with every change to the subject's records."
                    ),
                ),
                (
                    "edits",
                    models.BigIntegerField(
                        default=0, help_text="Rises with every change other than new lines."
                    ),
                ),
                (
                    "vectors",
                    models.BigIntegerField(default=0, help_text="Rises when lines get their vectors."),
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
                    models.Index(fields=["tenant", "position"], name="memory_subj_tenant__59931f_idx"),
                    models.Index(fields=["subject", "written"], name="memory_subj_subject_11d7d8_idx"),
                ],
            },
        ),
    ]
