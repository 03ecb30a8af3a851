"""The route that a monitor polls. It needs no key, so it names no tenant and no entry."""

from django.http import HttpRequest, JsonResponse
from django.views.decorators.http import require_safe

from ledger.models.anchors import Anchor
from ledger.models.verification import Alarm


@require_safe
def ledger_health(request: HttpRequest) -> JsonResponse:
    alarm = Alarm.objects.filter(explained=None).exists()
    held_up = Anchor.objects.exclude(trouble="").exists()
    return JsonResponse(
        {"alarm": alarm, "anchoring_held_up": held_up}, status=503 if alarm or held_up else 200
    )
