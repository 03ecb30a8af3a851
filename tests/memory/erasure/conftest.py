import pytest

from ledger import ids
from memory import subjects
from memory.models.holds import Hold


@pytest.fixture
def forget(acme):
    return lambda concept, subject="ann", **options: acme.api.call(
        "memory/forget", subject=subject, concept=concept, **options
    )


@pytest.fixture
def listed(acme):
    return lambda subject="ann": [
        line["text"] for line in acme.api.call("memory/list", subject=subject)["lines"]
    ]


@pytest.fixture
def ref(acme):
    return lambda subject="ann": subjects.find(subject, tenant_id=acme.tenant.pk).id


@pytest.fixture
def hold(acme, ref):
    def place(record="", kind=Hold.Kind.LEGAL):
        return Hold.objects.create(
            id=ids.new_id("hld"), tenant=acme.tenant, kind=kind, subject=ref(), record=record
        )

    return place
