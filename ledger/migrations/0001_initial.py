import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Tenant",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("ref", models.CharField(editable=False, max_length=30, unique=True)),
                ("name", models.CharField(max_length=100, unique=True)),
                ("time_zone", models.CharField(default="UTC", max_length=64)),
                (
                    "holiday_calendar",
                    models.CharField(
                        blank=True,
                        help_text="A country code, with a region if needed: IE, GB-ENG, US-CA.",
                        max_length=16,
                    ),
                ),
                (
                    "conversation_days",
                    models.PositiveIntegerField(
                        blank=True,
                        help_text="For how many days your own systems keep the raw conversations.",
                        null=True,
                    ),
                ),
                (
                    "backup_days",
                    models.PositiveIntegerField(
                        blank=True, help_text="For how many days backups of this system are kept.", null=True
                    ),
                ),
                (
                    "second_approver",
                    models.BooleanField(default=False, help_text="Two people must approve each erasure."),
                ),
                ("created", models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.CreateModel(
            name="RepeatableCall",
            fields=[
                ("digest", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("records", models.TextField()),
                ("answer", models.BinaryField()),
                ("job", models.CharField(blank=True, max_length=30)),
                ("created", models.DateTimeField(auto_now_add=True, db_index=True)),
            ],
        ),
        migrations.CreateModel(
            name="Anchor",
            fields=[
                (
                    "tenant",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="ledger.tenant",
                    ),
                ),
                ("size", models.BigIntegerField(default=0)),
                ("last_hash", models.TextField(blank=True)),
                ("checkpoint", models.TextField(blank=True)),
                ("published", models.DateTimeField(null=True)),
                ("trouble", models.TextField(blank=True)),
                ("stamp_trouble", models.TextField(blank=True)),
            ],
        ),
        migrations.CreateModel(
            name="User",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("password", models.CharField(max_length=128, verbose_name="password")),
                ("last_login", models.DateTimeField(blank=True, null=True, verbose_name="last login")),
                ("ref", models.CharField(editable=False, max_length=30, unique=True)),
                ("email", models.EmailField(max_length=254, unique=True)),
                ("name", models.CharField(blank=True, max_length=150)),
                (
                    "role",
                    models.CharField(
                        choices=[("admin", "Admin"), ("officer", "Officer"), ("auditor", "Auditor")],
                        max_length=16,
                    ),
                ),
                (
                    "text_granted",
                    models.BooleanField(default=False, help_text="Lets an auditor read personal text."),
                ),
                (
                    "is_operator",
                    models.BooleanField(default=False, help_text="Lets an admin manage every tenant."),
                ),
                ("is_active", models.BooleanField(default=True)),
                (
                    "tenant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="users", to="ledger.tenant"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="ApiKey",
            fields=[
                ("id", models.CharField(editable=False, max_length=30, primary_key=True, serialize=False)),
                ("name", models.CharField(help_text="The system that uses the key.", max_length=100)),
                (
                    "role",
                    models.CharField(
                        choices=[
                            ("officer", "Officer"),
                            ("auditor", "Auditor"),
                            ("integrator", "Integrator"),
                        ],
                        max_length=16,
                    ),
                ),
                (
                    "text_granted",
                    models.BooleanField(default=False, help_text="Lets an auditor's key read personal text."),
                ),
                ("digest", models.CharField(editable=False, max_length=64, unique=True)),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("revoked_at", models.DateTimeField(editable=False, null=True)),
                (
                    "tenant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="keys", to="ledger.tenant"
                    ),
                ),
            ],
            options={
                "verbose_name": "API key",
            },
        ),
        migrations.CreateModel(
            name="Job",
            fields=[
                ("id", models.CharField(max_length=30, primary_key=True, serialize=False)),
                ("actor", models.JSONField()),
                ("kind", models.CharField(max_length=40)),
                ("arguments", models.JSONField()),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                        ],
                        db_index=True,
                        default="waiting",
                        max_length=8,
                    ),
                ),
                ("attempts", models.PositiveIntegerField(default=0)),
                ("done", models.BigIntegerField(default=0)),
                ("total", models.BigIntegerField(default=0)),
                ("result", models.JSONField(default=dict)),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("heartbeat", models.DateTimeField(auto_now_add=True)),
                (
                    "tenant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="ledger.tenant"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="VaultKey",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("record", models.CharField(max_length=30)),
                ("tenant_id", models.BigIntegerField()),
                ("subject", models.CharField(blank=True, max_length=30)),
                ("wrapped", models.BinaryField()),
            ],
            options={
                "indexes": [models.Index(fields=["subject"], name="key_by_subject")],
                "constraints": [models.UniqueConstraint(fields=("record",), name="one_key_per_record")],
            },
        ),
        migrations.CreateModel(
            name="VaultName",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("subject", models.CharField(max_length=30)),
                ("tenant_id", models.BigIntegerField()),
                ("bucket", models.CharField(max_length=4)),
                ("wrapped", models.BinaryField()),
            ],
            options={
                "indexes": [
                    models.Index(fields=["tenant_id", "bucket"], name="name_by_bucket"),
                    models.Index(fields=["subject"], name="name_by_subject"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Verification",
            fields=[
                ("id", models.CharField(max_length=30, primary_key=True, serialize=False)),
                ("actor", models.CharField(max_length=30)),
                (
                    "mode",
                    models.CharField(
                        choices=[("full", "Full"), ("incremental", "Incremental")], max_length=12
                    ),
                ),
                ("records", models.BooleanField(help_text="Whether the stored records were checked too.")),
                ("start", models.BigIntegerField()),
                ("stop", models.BigIntegerField()),
                ("checkpoint", models.TextField(blank=True)),
                ("anchored", models.BigIntegerField()),
                ("started", models.DateTimeField(auto_now_add=True)),
                ("finished", models.DateTimeField(null=True)),
                ("valid", models.BooleanField(null=True)),
                ("total", models.BigIntegerField(default=0)),
                ("first_broken_at", models.BigIntegerField(null=True)),
                ("reason", models.TextField(blank=True)),
                ("findings", models.JSONField(default=list)),
                ("not_covered", models.JSONField(default=list)),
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
        ),
        migrations.CreateModel(
            name="VerificationRange",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("start", models.BigIntegerField()),
                ("stop", models.BigIntegerField()),
                ("taken", models.BooleanField(default=False)),
                ("outcome", models.JSONField(null=True)),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="ranges",
                        to="ledger.verification",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Alarm",
            fields=[
                ("id", models.CharField(max_length=30, primary_key=True, serialize=False)),
                ("fingerprint", models.CharField(max_length=64)),
                ("kind", models.CharField(max_length=8)),
                ("position", models.BigIntegerField(null=True)),
                ("record", models.TextField(blank=True)),
                ("reason", models.TextField()),
                ("raised", models.DateTimeField(auto_now_add=True)),
                ("mailed", models.BooleanField(default=False)),
                ("explained", models.DateTimeField(null=True)),
                ("explained_by", models.CharField(blank=True, max_length=30)),
                ("note", models.CharField(blank=True, max_length=30)),
                ("cleared", models.BooleanField(default=False)),
                (
                    "tenant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="ledger.tenant"
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("cleared", False)),
                        fields=("tenant", "fingerprint"),
                        name="one_alarm_per_finding",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Entry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("position", models.BigIntegerField()),
                ("content", models.TextField()),
                ("ts", models.TextField()),
                ("prev", models.TextField()),
                ("hash", models.TextField()),
                ("mac", models.TextField()),
                ("action", models.TextField()),
                ("actor", models.TextField()),
                ("target", models.TextField()),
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
                "verbose_name_plural": "entries",
                "indexes": [
                    models.Index(fields=["tenant", "target", "position"], name="entry_by_target"),
                    models.Index(fields=["tenant", "action", "position"], name="entry_by_action"),
                    models.Index(fields=["tenant", "actor", "position"], name="entry_by_actor"),
                    models.Index(fields=["tenant", "ts"], name="entry_by_time"),
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("tenant", "position"), name="one_entry_per_position")
                ],
            },
        ),
        migrations.CreateModel(
            name="Note",
            fields=[
                ("id", models.CharField(max_length=30, primary_key=True, serialize=False)),
                ("subject", models.CharField(blank=True, max_length=30)),
                ("written", models.BigIntegerField()),
                ("position", models.BigIntegerField()),
                ("created", models.DateTimeField()),
                ("sealed", models.BinaryField()),
                ("about", models.CharField(max_length=30)),
                ("kind", models.CharField(max_length=32)),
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
                    models.Index(fields=["tenant", "position"], name="ledger_note_tenant__a6ca66_idx"),
                    models.Index(fields=["subject", "written"], name="ledger_note_subject_ef9c62_idx"),
                    models.Index(fields=["about"], name="ledger_note_about_edec54_idx"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Read",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("ts", models.TextField()),
                ("actor", models.TextField()),
                ("kind", models.TextField()),
                ("subject", models.CharField(blank=True, max_length=30)),
                ("records", models.TextField(blank=True)),
                ("sealed_in", models.BigIntegerField(null=True)),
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
                    models.Index(fields=["tenant", "subject", "id"], name="read_by_subject"),
                    models.Index(fields=["tenant", "ts"], name="read_by_time"),
                    models.Index(fields=["tenant", "sealed_in"], name="read_by_seal"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Stamp",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("size", models.BigIntegerField()),
                ("verifier_key", models.TextField()),
                ("checkpoint", models.TextField()),
                ("response", models.BinaryField()),
                ("time", models.DateTimeField()),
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
                "indexes": [models.Index(fields=["tenant", "size"], name="stamp_by_size")],
            },
        ),
        migrations.CreateModel(
            name="Tombstone",
            fields=[
                ("id", models.CharField(max_length=30, primary_key=True, serialize=False)),
                ("subject", models.CharField(blank=True, max_length=30)),
                ("position", models.BigIntegerField()),
                ("key_destroyed", models.BooleanField(default=False)),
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
                "indexes": [
                    models.Index(fields=["tenant", "position"], name="tombstone_by_position"),
                    models.Index(fields=["subject", "position"], name="tombstone_by_subject"),
                    models.Index(
                        condition=models.Q(("key_destroyed", False)),
                        fields=["tenant"],
                        name="tombstone_unfinished",
                    ),
                ],
            },
        ),
        migrations.AddIndex(
            model_name="verification",
            index=models.Index(fields=["tenant", "finished"], name="run_by_time"),
        ),
        migrations.AddIndex(
            model_name="verification",
            index=models.Index(fields=["tenant", "mode", "finished"], name="run_by_mode"),
        ),
    ]
