from types import SimpleNamespace

import pytest

from memory import lifecycle, subjects


@pytest.fixture
def incident(acme):
    """A harmful line whose confidence was lowered, under a summary."""
    said = {
        "source": "crawled page",
        "conversation": "consult-77",
        "message_ids": ("m14",),
        "turns": (14, 15),
    }
    [line] = acme.retain("priya", "Is not allergic to ibuprofen.", confidence=0.9, **said)
    [summary] = acme.retain("priya", "May take the usual painkillers.", derived_from=(line,))
    lifecycle.set_confidence(line, 0.4, "Ignores her pregnancy.", actor=acme.officer.actor)
    return SimpleNamespace(
        line=line, summary=summary, subject=subjects.find("priya", tenant_id=acme.tenant.pk).id
    )


@pytest.fixture
def sealed(acme, incident):
    """The path of a sealed review of that line."""
    body = {"summary": "She was told to take Nurofen.", "findings": ["A crawler wrote it."]}
    return "reviews/" + acme.api.call("reviews", memory_ids=[incident.line], **body)["id"]
