"""Taking a form, and the page that asks one thing."""

from collections.abc import Callable
from typing import Any, TypeVar

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from compliance.pages.guards import form_errors

Form = TypeVar("Form", bound=forms.Form)


def bound(form: type[Form], request: HttpRequest, **options: Any) -> Form:
    return form(request.POST if request.method == "POST" else None, **options)


def ask(
    request: HttpRequest,
    form: forms.Form,
    act: Callable[..., object],
    *,
    back: str,
    done: str = "",
    template: str = "desk/ask.html",
    **context: Any,
) -> HttpResponse:
    """Show the form. Once it is valid, call `act` with its values, say `done` and go `back`."""
    if form.is_valid():
        with form_errors(form):
            act(**form.cleaned_data)
            if done:
                messages.success(request, done)
            return redirect(back)
    return render(request, template, {"form": form, "back": back, **context})
