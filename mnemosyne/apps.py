import gc

from celery.signals import task_prerun
from django.apps import AppConfig
from django.conf import settings


class MnemosyneConfig(AppConfig):
    name = "mnemosyne"

    def ready(self) -> None:
        from ledger import jobs
        from ledger.databases import drop_dead_connections
        from mnemosyne.celery import app

        gc.set_threshold(20_000)  # batches and verification make many short-lived objects, and no cycles
        if settings.PRODUCTION:
            task_prerun.connect(drop_dead_connections)
        app.conf.task_routes = jobs.routes
        app.conf.beat_schedule = jobs.schedule
