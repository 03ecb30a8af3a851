from typing import Any

from compliance import demo
from ledger.management.base import ServiceCommand


class Command(ServiceCommand):
    help = "Add a tenant with invented data, unless it is there, and print a new login for it."

    def handle(self, *args: Any, **options: Any) -> str:
        email, password = demo.seed()
        return f"  Email:    {email}\n  Password: {password}"
