from django.http import HttpRequest

from ledger.errors import Refused

NEWEST = 2**62


def number(request: HttpRequest, name: str) -> int | None:
    """A whole number from the query string, or None if it is not there."""
    text = request.GET.get(name)
    if text is not None and not (text.isascii() and text.isdigit() and len(text) < 19):
        raise Refused(f"The address is damaged: “{name}” must be a number.")
    return None if text is None else int(text)


def cursor(request: HttpRequest) -> int:
    """Where a list that runs from newest to oldest goes on."""
    return number(request, "before") or NEWEST
