from celery.schedules import crontab
from django.conf import settings

from ledger import access, alarms, anchors, jobs, stamps, tombstones
from ledger.verification import runs

tombstones.before_erasing.append(lambda tenant_id, model, rows: anchors.publish_soon(tenant_id))


@jobs.periodic(2)
def anchor_new_entries() -> None:
    anchors.catch_up()


@jobs.periodic(60)
def anchor_every_ledger() -> None:
    """Takes nothing from the database on trust, and signs again after the signing key was rotated."""
    anchors.publish_all(anchors.publish_in_background)


@jobs.periodic(settings.TIMESTAMP_SECONDS)
def stamp_checkpoints() -> None:
    stamps.stamp_all()


@jobs.periodic(10)
def seal_access_log() -> None:
    access.seal_all()


@jobs.periodic(60)
def verify_new_entries() -> None:
    runs.start_for_all(runs.Mode.INCREMENTAL)


@jobs.periodic(crontab(hour="2", minute="30"))
def verify_everything() -> None:
    runs.forget_routine_runs()
    runs.start_for_all(runs.Mode.FULL)


@jobs.periodic(60)
def mail_unsent_alarms() -> None:
    alarms.mail_admins()
