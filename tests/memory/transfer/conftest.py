from hashlib import sha256

import pytest

from memory import lifecycle


@pytest.fixture
def history(acme):
    """Two subjects, with a line in every state and pointers of every kind."""
    actor = acme.api.actor
    (fact,) = acme.retain(
        "mira",
        '=1+1, "quoted"\r\nand 孕期 ',
        confidence=0.123456789,
        source="-patient",
        conversation="'@visit",
        message_ids=("m1", 7, "a,b"),
        message_digests={"m1": sha256(b"hello").hexdigest()},
        turns=(3, 4),
    )
    old, twin, kept, masked, deleted = acme.retain("mira", "Old.", "Twin.", "Twin.", "Secret.", "Deleted.")
    (summary,) = acme.retain("mira", "Summary.", derived_from=(fact, old))
    acme.retain("mira", "Topic.", derived_from=(summary,))
    acme.retain("+353 1 555", "Another person's.")
    lifecycle.correct(old, "New.", "Moved", actor=actor, confidence=0.5)
    lifecycle.merge(kept, [twin], "Same", actor=actor)
    lifecycle.mask(masked, "Disputed", actor=actor)
    lifecycle.soft_delete(deleted, actor=actor)
    return {"fact": fact, "masked": masked, "summary": summary}
