"""Whether this process can serve."""

from django.http import HttpRequest, HttpResponse, JsonResponse

from ledger import keyring, sql
from ledger.http.problems import from_exception


def ready(request: HttpRequest) -> HttpResponse:
    try:
        keyring.current()
        sql.fetch("SELECT 1 FROM ledger_entry LIMIT 1")
        sql.fetch("SELECT 1 FROM ledger_vaultkey LIMIT 1", using=sql.VAULT)
    except Exception as error:
        return from_exception(error)
    return JsonResponse({"status": "ready"})
