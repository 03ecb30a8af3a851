from django.apps import AppConfig


class MnemosyneConfig(AppConfig):
    name = "mnemosyne"

    def ready(self) -> None:
        from ledger import jobs
        from mnemosyne.celery import app

        app.conf.task_routes = jobs.routes
        app.conf.beat_schedule = jobs.schedule
