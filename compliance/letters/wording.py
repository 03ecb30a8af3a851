"""Sentences that several letters share."""

from datetime import date

from compliance.deadlines import Regime
from compliance.models.requests import Exemption, Request
from compliance.reports.documents import Paragraph, Section

GROUNDS = {
    "identity": "we could not establish that the request came from you",
    "unfounded": "we consider the request manifestly unfounded or excessive",
    "no_ground": "we consider that none of the grounds for erasure applies",
    Exemption.EXPRESSION: "the data is needed for freedom of expression and information",
    Exemption.LEGAL_OBLIGATION: "the data is needed to meet a legal obligation or to carry out a public task",
    Exemption.PUBLIC_HEALTH: "the data is needed for reasons of public health",
    Exemption.ARCHIVING: "the data is needed for archiving, research or statistics",
    Exemption.LEGAL_CLAIMS: "the data is needed to establish, exercise or defend legal claims",
}
COMPLAINTS: dict[str, str] = {
    Regime.GDPR: "You can complain to a data protection authority, in particular where you live or work "
    "(GDPR Art. 77). You can also go to court (Art. 79).",
    Regime.UK_GDPR: "You can complain to us, and to the UK's data protection regulator, the ICO (ico.org.uk). "
    "You can also go to court.",
    Regime.CCPA: "You can complain to the California Privacy Protection Agency (cppa.ca.gov) or to the "
    "California Attorney General (oag.ca.gov).",
}


def day(value: date) -> str:
    return f"{value.day} {value:%B %Y}"


def received(request: Request) -> str:
    if request.kind == Request.Kind.ACCESS:
        wish = "for a copy of your personal data"
    else:
        wish = "to erase your personal data" if request.whole else "to erase certain information about you"
    return f"On {day(request.received_on)} we received your request {wish}."


def complaints(request: Request) -> Section:
    first = f"Write to us and quote {request.reference}, and we will look at it again."
    return Section(
        "If you are not satisfied", [Paragraph(f"{first} {COMPLAINTS[request.regime]}")], closing=True
    )
