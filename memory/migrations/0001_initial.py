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
            name="VaultFingerprints",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("record", models.CharField(max_length=30)),
                ("tenant_id", models.BigIntegerField()),
                ("subject", models.CharField(max_length=30)),
                ("bucket", models.CharField(max_length=4)),
                ("count", models.IntegerField()),
                ("expires", models.DateTimeField()),
                ("sealed", models.BinaryField()),
            ],
            options={
                "indexes": [
                    models.Index(fields=["tenant_id", "bucket"], name="fingerprints_by_bucket"),
                    models.Index(fields=["subject"], name="fingerprints_by_subject"),
                    models.Index(
                        condition=models.Q(("bucket", "----"), _negated=True),
                        fields=["expires"],
                        name="fingerprints_kept",
                    ),
                ],
            },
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
            name="Import",
            fields=[
                ("id", models.CharField(max_length=30, primary_key=True, serialize=False)),
                ("actor", models.CharField(max_length=30)),
                (
                    "format",
                    models.CharField(
                        choices=[
                            ("jsonl", "JSON Lines"),
                            ("csv", "CSV"),
                            ("mnemosyne-os", "mnemosyne-os export"),
                        ],
                        max_length=12,
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("reading", "Being read"),
                            ("pending", "Waiting for you"),
                            ("running", "Importing"),
                            ("done", "Imported"),
                            ("discarded", "Discarded"),
                            ("expired", "Expired"),
                        ],
                        default="reading",
                        max_length=9,
                    ),
                ),
                ("rows", models.IntegerField()),
                ("subjects", models.IntegerField()),
                ("new", models.IntegerField(help_text="The rows that were new when the file was read.")),
                ("imported", models.IntegerField(default=0)),
                ("duplicates", models.IntegerField()),
                (
                    "erased_rows",
                    models.JSONField(help_text="The first numbers of the rows that hold an erased line."),
                ),
                (
                    "since",
                    models.BigIntegerField(help_text="The length of the chain when the file was read."),
                ),
                ("first_id", models.CharField(help_text="Its memories' ids run from here.", max_length=30)),
                ("last_id", models.CharField(max_length=30)),
                (
                    "ignored",
                    models.CharField(
                        blank=True, help_text="The note that names unknown columns.", max_length=30
                    ),
                ),
                ("job", models.CharField(blank=True, max_length=30)),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "expires",
                    models.DateTimeField(
                        db_index=True, help_text="Null once nothing sealed is left.", null=True
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="ledger.tenant",
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["tenant", "id"], name="import_by_tenant")],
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
                    models.Index(
                        condition=models.Q(("state", "merged")),
                        fields=["subject", "replaced_by"],
                        name="memory_merged",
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
        migrations.CreateModel(
            name="Upload",
            fields=[
                ("id", models.CharField(max_length=30, primary_key=True, serialize=False)),
                ("subject", models.CharField(blank=True, max_length=30)),
                ("written", models.BigIntegerField()),
                ("position", models.BigIntegerField()),
                ("created", models.DateTimeField()),
                ("sealed", models.BinaryField()),
                ("import_id", models.CharField(max_length=30)),
                (
                    "number",
                    models.IntegerField(help_text="The uploads that share a number are imported together."),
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
                "verbose_name": "pending upload",
                "abstract": False,
                "indexes": [
                    models.Index(fields=["tenant", "position"], name="memory_uplo_tenant__ceac70_idx"),
                    models.Index(fields=["subject", "written"], name="memory_uplo_subject_0f45f0_idx"),
                    models.Index(fields=["import_id", "number"], name="memory_uplo_import__4db212_idx"),
                ],
            },
        ),
    ]
