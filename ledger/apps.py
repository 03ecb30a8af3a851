from django.apps import AppConfig
from django.db.models.signals import post_migrate
from django.utils.module_loading import autodiscover_modules

from ledger import planner


class LedgerConfig(AppConfig):
    name = "ledger"

    def ready(self) -> None:
        autodiscover_modules("tasks", "places")
        post_migrate.connect(planner.stop_sampling_tenants, sender=self)
