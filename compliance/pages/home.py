from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from compliance import deadlines
from compliance.desk import agenda, kept, queue
from compliance.desk.queue import Filters, View
from compliance.pages.guards import page
from ledger import alarms, anchors
from ledger.actors import Actor
from ledger.models.tenants import Tenant
from ledger.verification import runs

SHOWN = 8
FEW = 5


@page("", name="home")
def home(request: HttpRequest, actor: Actor) -> HttpResponse:
    today = deadlines.today(Tenant.objects.get(pk=actor.tenant_id))
    counts = agenda.counts(today, actor=actor)
    context = {
        "today": today,
        "date": deadlines.spell(today),
        "counts": counts,
        "lines": queue.lines(list(queue.filtered(Filters(), today, actor=actor)[:SHOWN]), today, actor=actor),
        "unanswered": queue.filtered(Filters(View.UNANSWERED), today, actor=actor)[:FEW],
        "unacknowledged": agenda.unacknowledged(FEW, actor=actor),
        "by_hand": agenda.notices_for_officers(FEW, actor=actor),
        "to_review": kept.due(actor.tenant_id, today + queue.SOON)[:FEW],
        "waiting": agenda.waiting(counts),
        "recipients": agenda.awaited_recipients(actor=actor)[:FEW],
        "trend": agenda.trend(today, actor=actor),
        "check": runs.history(actor.tenant_id).first(),
        "full_check": runs.history(actor.tenant_id).filter(mode="full").first(),
        "alarmed": alarms.open_alarms(actor.tenant_id).exists(),
        "anchors": anchors.status(actor.tenant_id),
    }
    return render(request, "desk/home.html", context)
