import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("ledger", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Request",
            fields=[
                ("id", models.CharField(max_length=30, primary_key=True, serialize=False)),
                ("number", models.PositiveIntegerField()),
                (
                    "kind",
                    models.CharField(choices=[("erasure", "Erasure"), ("access", "Access")], max_length=7),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("recorded", "Identity to confirm"),
                            ("review", "In review"),
                            ("second_approval", "Waiting for a second approver"),
                            ("running", "Erasing"),
                            ("waiting", "Waiting for recipients"),
                            ("anchoring", "Waiting for the anchors"),
                            ("closed", "Closed"),
                        ],
                        default="recorded",
                        max_length=15,
                    ),
                ),
                (
                    "outcome",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("erased", "Erased"),
                            ("partly_erased", "Partly erased"),
                            ("refused", "Refused"),
                            ("withdrawn", "Withdrawn"),
                            ("nothing_held", "Nothing held"),
                            ("provided", "Copy provided"),
                        ],
                        max_length=13,
                    ),
                ),
                (
                    "ground",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("identity", "Identity not established, Art. 12(2) and 12(6)"),
                            ("unfounded", "Manifestly unfounded or excessive, Art. 12(5)"),
                            ("no_ground", "No ground for erasure applies, Art. 17(1)"),
                            ("expression", "Freedom of expression and information, Art. 17(3)(a)"),
                            ("legal_obligation", "Legal obligation or public task, Art. 17(3)(b)"),
                            ("public_health", "Public health, Art. 17(3)(c)"),
                            ("archiving", "Archiving, research or statistics, Art. 17(3)(d)"),
                            ("legal_claims", "Legal claims, Art. 17(3)(e)"),
                        ],
                        help_text="Of a refusal.",
                        max_length=16,
                    ),
                ),
                (
                    "regime",
                    models.CharField(
                        choices=[("gdpr", "GDPR"), ("uk_gdpr", "UK GDPR"), ("ccpa", "CCPA")], max_length=7
                    ),
                ),
                (
                    "subject",
                    models.CharField(
                        blank=True, db_index=True, help_text="Blank while nobody has this id.", max_length=30
                    ),
                ),
                ("whole", models.BooleanField(help_text="Everything about the person, not one concept.")),
                (
                    "concept",
                    models.CharField(
                        blank=True, help_text="The id of the note that holds it.", max_length=30
                    ),
                ),
                ("received_on", models.DateField()),
                ("identity_asked_on", models.DateField(null=True)),
                ("identity_arrived_on", models.DateField(null=True)),
                ("acknowledged_on", models.DateField(null=True)),
                ("extended_on", models.DateField(null=True)),
                ("due_on", models.DateField()),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("identified_at", models.DateTimeField(null=True)),
                ("closed_at", models.DateTimeField(null=True)),
                (
                    "record_kept_until",
                    models.DateField(
                        db_index=True,
                        help_text="When the notes of a closed request, such as who asked, are erased.",
                        null=True,
                    ),
                ),
                (
                    "assignee",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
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
        ),
        migrations.CreateModel(
            name="CacheRow",
            fields=[
                ("cache_key", models.CharField(max_length=255, primary_key=True, serialize=False)),
                ("value", models.TextField()),
                ("expires", models.DateTimeField(db_index=True)),
            ],
        ),
        migrations.CreateModel(
            name="Reminder",
            fields=[
                (
                    "user",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("day", models.DateField()),
            ],
        ),
        migrations.CreateModel(
            name="Announcement",
            fields=[
                (
                    "request",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="compliance.request",
                    ),
                ),
                ("whole", models.BooleanField(help_text="Nothing of the person was kept.")),
                ("memory_ids", models.TextField(blank=True, help_text="Separated by spaces.")),
                ("created", models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.CreateModel(
            name="Plan",
            fields=[
                (
                    "request",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="compliance.request",
                    ),
                ),
                (
                    "digest",
                    models.CharField(
                        blank=True, help_text="Blank until the first search has ended.", max_length=64
                    ),
                ),
                ("searched_at", models.DateTimeField(null=True)),
                (
                    "searched_to",
                    models.BigIntegerField(default=0, help_text="The chain's length when the search began."),
                ),
                (
                    "outdated",
                    models.BooleanField(
                        default=True, help_text="A choice since then can change what is listed."
                    ),
                ),
                (
                    "dropped",
                    models.PositiveIntegerField(
                        default=0, help_text="Items that left the list after the first search."
                    ),
                ),
                ("preview", models.JSONField(default=list)),
                ("preview_digest", models.CharField(blank=True, max_length=64)),
                (
                    "job",
                    models.CharField(
                        blank=True, help_text="The last search, preview or approval.", max_length=30
                    ),
                ),
                (
                    "run",
                    models.CharField(
                        blank=True, help_text="The last job that carried it out.", max_length=30
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Reply",
            fields=[
                (
                    "request",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="reply",
                        serialize=False,
                        to="compliance.request",
                    ),
                ),
                ("sent_on", models.DateField()),
            ],
        ),
        migrations.CreateModel(
            name="AccessItem",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("place", models.CharField(max_length=40)),
                ("record", models.CharField(max_length=30)),
                ("withheld", models.BooleanField()),
                (
                    "request",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="compliance.request",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Channel",
            fields=[
                ("id", models.CharField(max_length=30, primary_key=True, serialize=False)),
                ("subject", models.CharField(blank=True, max_length=30)),
                ("written", models.BigIntegerField()),
                ("position", models.BigIntegerField()),
                ("created", models.DateTimeField()),
                ("sealed", models.BinaryField()),
                ("recipient", models.CharField(db_index=True, max_length=30)),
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
            },
        ),
        migrations.CreateModel(
            name="FinishedStep",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=12)),
                ("result", models.JSONField()),
                ("position", models.BigIntegerField()),
                ("finished_at", models.DateTimeField(auto_now_add=True)),
                (
                    "request",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="compliance.request",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="PlanItem",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("place", models.CharField(max_length=40)),
                ("record", models.CharField(max_length=30)),
                ("certainty", models.CharField(max_length=8)),
                ("why", models.TextField(blank=True)),
                ("held", models.BooleanField(default=False)),
                (
                    "change",
                    models.CharField(
                        blank=True,
                        choices=[("added", "New"), ("held", "Now on hold"), ("released", "Hold released")],
                        help_text="Since the first search.",
                        max_length=8,
                    ),
                ),
                (
                    "choice",
                    models.CharField(
                        choices=[
                            ("open", "Not judged"),
                            ("erase", "Erase"),
                            ("retrain", "Retrain without"),
                            ("unrelated", "Unrelated"),
                            ("keep", "Keep"),
                        ],
                        max_length=9,
                    ),
                ),
                (
                    "ground",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("expression", "Freedom of expression and information, Art. 17(3)(a)"),
                            ("legal_obligation", "Legal obligation or public task, Art. 17(3)(b)"),
                            ("public_health", "Public health, Art. 17(3)(c)"),
                            ("archiving", "Archiving, research or statistics, Art. 17(3)(d)"),
                            ("legal_claims", "Legal claims, Art. 17(3)(e)"),
                        ],
                        max_length=16,
                    ),
                ),
                ("review_on", models.DateField(null=True)),
                ("decided_by", models.CharField(blank=True, max_length=30)),
                (
                    "late",
                    models.BooleanField(
                        default=False, help_text="Written after the approval, and caught by the run."
                    ),
                ),
                ("erased", models.BooleanField(default=False)),
                (
                    "request",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="items",
                        to="compliance.request",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Recipient",
            fields=[
                ("id", models.CharField(max_length=30, primary_key=True, serialize=False)),
                ("name", models.CharField(max_length=100)),
                (
                    "always",
                    models.BooleanField(
                        default=False, help_text="Told of every erasure, whatever the log shows."
                    ),
                ),
                ("active", models.BooleanField(default=True)),
                (
                    "keys",
                    models.ManyToManyField(
                        help_text="What these read, the recipient has.", related_name="+", to="ledger.apikey"
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="ledger.tenant"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Notice",
            fields=[
                ("id", models.CharField(max_length=30, primary_key=True, serialize=False)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("planned", "Will be told"),
                            ("skipped", "Left out"),
                            ("sending", "Being sent"),
                            ("delivered", "Told, not confirmed"),
                            ("failed", "Not reached"),
                            ("manual", "To tell by hand"),
                            ("confirmed", "Confirmed"),
                            ("attested", "Told by hand"),
                            ("abandoned", "Closed unconfirmed"),
                        ],
                        max_length=9,
                    ),
                ),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("next_attempt", models.DateTimeField(db_index=True, null=True)),
                (
                    "trouble",
                    models.CharField(blank=True, help_text="Why the last attempt failed.", max_length=200),
                ),
                ("opened_at", models.DateTimeField(null=True)),
                ("delivered_at", models.DateTimeField(null=True)),
                ("closed_at", models.DateTimeField(null=True)),
                ("closed_by", models.CharField(blank=True, max_length=30)),
                ("note", models.CharField(blank=True, max_length=30)),
                (
                    "request",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="notices",
                        to="compliance.request",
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
                (
                    "recipient",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="notices",
                        to="compliance.recipient",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Report",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("about", models.CharField(db_index=True, max_length=30)),
                ("position", models.BigIntegerField()),
                ("body", models.TextField()),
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
            name="Review",
            fields=[
                ("id", models.CharField(max_length=30, primary_key=True, serialize=False)),
                ("number", models.PositiveIntegerField()),
                ("opened_by", models.CharField(max_length=30)),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "read",
                    models.BigIntegerField(
                        help_text="The access-log row of the recall that it starts from.", null=True
                    ),
                ),
                (
                    "sealing",
                    models.CharField(
                        blank=True, help_text="The job that last set out to seal it.", max_length=30
                    ),
                ),
                ("sealed_at", models.DateTimeField(null=True)),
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
            name="ReviewedLine",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("memory", models.CharField(db_index=True, max_length=30)),
                ("subject", models.CharField(db_index=True, max_length=30)),
                (
                    "review",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="lines",
                        to="compliance.review",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Search",
            fields=[
                ("id", models.CharField(max_length=30, primary_key=True, serialize=False)),
                ("job", models.CharField(max_length=30)),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("examined", models.BigIntegerField(default=0)),
                (
                    "total",
                    models.BigIntegerField(
                        help_text="How many records match. Null until it has finished.", null=True
                    ),
                ),
                (
                    "hits",
                    models.JSONField(
                        default=dict, help_text="The first of them: each one's subject, by its id."
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="ledger.tenant"
                    ),
                ),
            ],
        ),
        migrations.AddIndex(
            model_name="request",
            index=models.Index(fields=["tenant", "state", "due_on"], name="request_by_state"),
        ),
        migrations.AddIndex(
            model_name="request",
            index=models.Index(fields=["tenant", "received_on"], name="request_by_receipt"),
        ),
        migrations.AddIndex(
            model_name="request",
            index=models.Index(fields=["state"], name="request_under_way"),
        ),
        migrations.AddConstraint(
            model_name="request",
            constraint=models.UniqueConstraint(fields=("tenant", "number"), name="one_request_per_number"),
        ),
        migrations.AddConstraint(
            model_name="accessitem",
            constraint=models.UniqueConstraint(fields=("request", "record"), name="one_choice_per_record"),
        ),
        migrations.AddIndex(
            model_name="channel",
            index=models.Index(fields=["tenant", "position"], name="compliance__tenant__04bf90_idx"),
        ),
        migrations.AddIndex(
            model_name="channel",
            index=models.Index(fields=["subject", "written"], name="compliance__subject_97543f_idx"),
        ),
        migrations.AddConstraint(
            model_name="finishedstep",
            constraint=models.UniqueConstraint(fields=("request", "name"), name="step_finishes_once"),
        ),
        migrations.AddIndex(
            model_name="planitem",
            index=models.Index(fields=["request", "certainty", "id"], name="plan_item_by_certainty"),
        ),
        migrations.AddIndex(
            model_name="planitem",
            index=models.Index(
                condition=models.Q(("choice", "keep")), fields=["review_on"], name="plan_item_to_review"
            ),
        ),
        migrations.AddConstraint(
            model_name="planitem",
            constraint=models.UniqueConstraint(fields=("request", "record", "place"), name="listed_once"),
        ),
        migrations.AddConstraint(
            model_name="recipient",
            constraint=models.UniqueConstraint(fields=("tenant", "name"), name="one_recipient_per_name"),
        ),
        migrations.AddIndex(
            model_name="notice",
            index=models.Index(fields=["tenant", "state"], name="notice_by_state"),
        ),
        migrations.AddConstraint(
            model_name="notice",
            constraint=models.UniqueConstraint(fields=("request", "recipient"), name="one_notice_each"),
        ),
        migrations.AddConstraint(
            model_name="report",
            constraint=models.UniqueConstraint(fields=("tenant", "position"), name="one_report_per_entry"),
        ),
        migrations.AddConstraint(
            model_name="review",
            constraint=models.UniqueConstraint(fields=("tenant", "number"), name="one_review_per_number"),
        ),
    ]
