"""Whether this process can serve."""

from django.http import HttpRequest, HttpResponse, JsonResponse

from ledger import sql, vault
from ledger.http.problems import from_exception


def ready(request: HttpRequest) -> HttpResponse:
    try:
        sql.fetch("SELECT 1 FROM ledger_entry LIMIT 1")
        vault.check_keyring()
    except Exception as error:
        return from_exception(error)
    return JsonResponse({"status": "ready"})
