import pytest
from django.db import connection

from ledger import sql
from ledger.models.entries import Entry
from tests.support.cast import Cast


def test_a_tenant_newer_than_the_statistics_finds_an_entry_without_reading_its_others(acme):
    if connection.vendor != "postgresql":
        pytest.skip("SQLite keeps no statistics here")
    acme.retain("ines", *map(str, range(5000)))
    sql.fetch("ANALYZE ledger_entry")
    late = Cast("late")
    id, *_ = late.retain("omar", *map(str, range(300)))
    plan = Entry.objects.filter(tenant=late.tenant, target=id).explain(analyze=True)
    assert "entry_by_target" in plan
    assert "Rows Removed" not in plan
