import pytest

from compliance.erasure.running import Run
from tests.support.erasures import Case

KNEE, INVOICES = "Had a knee operation.", "Pays invoices by bank transfer."


@pytest.fixture
def line(acme):
    return acme.retain("ana", KNEE, INVOICES)[0]


@pytest.fixture
def case(acme, line):
    return Case(acme.api, "ana", "knee operation")


@pytest.fixture
def before_step(monkeypatch):
    """Do something once, just before a step of the run."""

    def arrange(step, action):
        original = getattr(Run, step)

        def once(run):
            monkeypatch.setattr(Run, step, original)
            action()
            original(run)

        monkeypatch.setattr(Run, step, once)

    return arrange
