from django.contrib.auth import authenticate

from compliance import demo
from compliance.models.requests import Request
from ledger.models.entries import Entry
from ledger.models.tenants import User
from ledger.verification import runs
from memory import recall
from memory.decisions import catalogue


def test_the_demo_is_seeded_once_and_each_start_gives_a_new_password(db):
    email, first = demo.seed()
    admin = authenticate(email=email, password=first)
    assert admin.role == "admin"
    recalled = recall.recall(demo.PATIENT, demo.PATIENTS_QUESTION, 3, actor=admin.actor).lines
    assert demo.HARMFUL_LINE in [line.text for line in recalled]
    assert catalogue.summary(catalogue.find("front-desk", tenant_id=admin.tenant_id)).cases == 3
    assert {"recorded", "review", "closed"} <= set(Request.objects.values_list("state", flat=True))
    assert runs.verify("full", actor=admin.actor).valid

    entries = Entry.objects.count()
    _, second = demo.seed()
    assert Entry.objects.count() == entries + 1
    user = User.objects.get(email=email)
    assert user.check_password(second) and not user.check_password(first)
