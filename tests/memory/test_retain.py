import pytest

from ledger.models.entries import Entry
from memory import listing
from memory.models.memories import Memory


def test_a_retained_line_is_listed_with_its_provenance(acme):
    sent = {
        "text": "Prefers tea — 茶",
        "confidence": 0.4,
        "source": "patient",
        "message_ids": ["m1"],
        "turns": [2, 3],
    }
    id = acme.agent.call("memory/retain", subject="ines", **sent)["memory_id"]
    listed = acme.agent.call("memory/list", subject="ines")
    assert listed["count"] == 1
    assert listed["lines"][0].items() >= {"memory_id": id, **sent}.items()


def test_a_subject_is_literal_and_belongs_to_one_tenant(acme, outsider):
    acme.retain("ines", "Rents flat 4.")
    for api, subject in [(outsider.api, "ines"), (acme.api, "Ines"), (acme.api, "%"), (acme.api, "*")]:
        assert api.call("memory/list", subject=subject) == {"count": 0, "lines": [], "next": None}


def test_a_batch_keeps_its_order_across_pages_with_an_entry_each(acme, monkeypatch):
    monkeypatch.setattr(listing, "PAGE", 3)
    ids = acme.api.call("memory/retain_batch", memories=[{"subject": "s", "text": f"n{n}"} for n in range(7)])
    seen, cursor = [], None
    for _ in range(3):
        page = acme.api.call("memory/list", subject="s", cursor=cursor)
        seen, cursor = seen + page["lines"], page["next"]
    assert cursor is None
    assert [(line["memory_id"], line["text"]) for line in seen] == [
        (id, f"n{n}") for n, id in enumerate(ids["memory_ids"])
    ]
    assert Entry.objects.filter(action="memory.retained").count() == 7


@pytest.mark.parametrize(
    ("wrong", "field"),
    [
        ({"text": "  "}, "text"),
        ({"text": "x" * 20_001}, "text"),
        ({"subject": " "}, "subject"),
        ({"confidence": 1.5}, "confidence"),
        ({"turns": [5, 2]}, "turns"),
        ({"layer": 4}, "layer"),
        ({"confidance": 1}, "confidance"),
        ({"derived_from": ["mem_" + "0" * 26]}, "derived_from"),
    ],
)
def test_one_bad_memory_refuses_the_batch_and_is_named(acme, wrong, field):
    good = {"subject": "s", "text": "fine"}
    response = acme.api.post("/v1/memory/retain_batch", {"memories": [good, good | wrong]})
    assert (response.status_code, response["Content-Type"]) == (400, "application/problem+json")
    assert response.json()["field"] == f"memories[1].{field}"
    assert not Memory.objects.exists()


def test_a_summary_lies_above_its_sources_and_within_their_subject(acme):
    (fact,) = acme.retain("ines", "Swims on Mondays.")
    (summary,) = acme.retain("ines", "Keeps fit.", derived_from=(fact,))
    assert Memory.objects.get(id=summary).layer == 2
    for body in (
        {"subject": "jon", "derived_from": [fact]},
        {"subject": "ines", "derived_from": [summary], "layer": 2},
    ):
        assert acme.api.post("/v1/memory/retain", {"text": "x", **body}).status_code == 400


def test_the_schema_offers_an_idempotency_key_where_it_is_honoured(acme):
    paths = acme.api.read("schema")["paths"]
    offered = [
        "Idempotency-Key" in [each["name"] for each in paths[f"/v1/{path}"]["post"]["parameters"]]
        for path in ("memory/retain", "decisions", "memory/list")
    ]
    assert offered == [True, True, False]


def test_the_served_product_stores_a_line_and_describes_its_api(stack):
    api = stack.api("retain")
    api.post("/v1/memory/retain", json={"subject": "ines", "text": "Rents flat 4."}).raise_for_status()
    chunked = api.post("/v1/memory/list", content=iter([b'{"subject"', b': "ines"}']))
    assert chunked.json()["count"] == 1
    assert "/v1/memory/retain" in api.get("/v1/schema").json()["paths"]
