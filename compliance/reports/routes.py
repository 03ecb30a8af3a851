"""The same three routes, and the same three pages, for each kind of report."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from compliance.pages.guards import page
from compliance.reports import pdf
from compliance.reports.kinds import Kind
from compliance.reports.showing import ZIP, ReportAnswer, Showing
from ledger.actors import REVIEWERS, Actor
from ledger.http.routes import endpoint


def serve_api(kind: Kind) -> None:
    base = f"{kind.api}/<id:id>"

    @endpoint("GET", f"{base}/report", roles=REVIEWERS)
    def report(actor: Actor, id: str) -> ReportAnswer:
        """The sealed report, checked against its ledger entry, with the text that it discloses."""
        return Showing(kind, id, actor=actor).as_json()

    @endpoint("GET", f"{base}/report.pdf", roles=REVIEWERS, answers=pdf.MEDIA_TYPE)
    def report_pdf(actor: Actor, id: str) -> HttpResponse:
        """The report as a PDF. If it discloses text, the download is recorded in the ledger."""
        return Showing(kind, id, actor=actor).as_pdf()

    @endpoint("GET", f"{base}/bundle.zip", roles=REVIEWERS, answers=ZIP)
    def bundle(actor: Actor, id: str) -> HttpResponse:
        """The evidence bundle, which `mnemosyne verify` checks offline."""
        return Showing(kind, id, actor=actor).as_bundle()


def serve_pages(kind: Kind) -> None:
    """Named after the kind: `review_report`, `review_report_pdf` and `review_bundle`."""
    base = f"{kind.pages}/<id:id>"

    @page(f"{base}/report", name=f"{kind.name}_report")
    def report(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
        showing = Showing(kind, id, actor=actor)
        context = {"document": showing.on_page(), "showing": showing, "base": f"/{kind.pages}/{id}"}
        return render(request, "reports/report.html", context)

    @page(f"{base}/report.pdf", name=f"{kind.name}_report_pdf")
    def report_pdf(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
        return Showing(kind, id, actor=actor).as_pdf()

    @page(f"{base}/bundle.zip", name=f"{kind.name}_bundle")
    def bundle(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
        return Showing(kind, id, actor=actor).as_bundle()
