import pytest

from compliance.erasure.running import Run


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
