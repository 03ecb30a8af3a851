import pytest
from django.utils import timezone

from compliance.access import others
from compliance.models.requests import Request
from compliance.reports import copies
from memory import subjects
from tests.support.reports import pdf_text


class Access:
    def __init__(self, api, subject="ana.reyes", *, identified=True):
        self.api = api
        self.id = api.call("access_requests", subject=subject, received_on="2026-03-05", regime="gdpr")["id"]
        self.path = f"access_requests/{self.id}"
        if identified:
            api.call(f"{self.path}/confirm_identity", method="Passport")

    def items(self):
        return self.api.read(f"{self.path}/items")

    def provide(self, digest=None):
        body = {"digest": digest or self.items()["digest"], "purposes": "To advise you."}
        return self.api.post(f"/v1/{self.path}/provide", body)

    def copy(self):
        return self.api.read(f"{self.path}/copy")

    def letter(self):
        return pdf_text(self.api.get(f"/v1/requests/{self.id}/letter.pdf").content)


def test_the_copy_has_every_place_its_sources_and_its_readers_and_nobody_elses_data(acme):
    own, brother, masked = acme.retain(
        "ana.reyes", "Ana takes lithium.", "Her brother is bankrupt.", "Lives in Cork.", source="intake form"
    )
    acme.retain("bo", "Is in debt to ana.reyes.")
    acme.api.call("memory/rules", subject="ana.reyes", text="Never ring before noon.")
    acme.api.call(f"memory/{masked}/mask", reason="Counsel advised this")
    acme.key("integrator", name="Claims bot").call("memory/list", subject="ana.reyes")
    acme.pages().get(f"/memories/{own}")
    case = Access(acme.api)
    doubtful = {item["id"]: item["text"] for item in case.items()["items"] if item["doubt"]}
    assert set(doubtful.values()) == {"Her brother is bankrupt.", "Counsel advised this"}
    assert "still need a choice: 2" in case.provide().json()["detail"]
    acme.api.call(f"{case.path}/choose", withhold=list(doubtful))
    assert case.provide().json()["outcome"] == "provided"
    copy, letter = case.copy(), case.letter()
    assert {item["text"]: item.get("source") for item in copy["items"]} == {
        "Ana takes lithium.": "intake form",
        "Lives in Cork.": "intake form",
        "Never ring before noon.": None,
        "ana.reyes": None,
    }
    assert "Claims bot" in {use["by"] for use in copy["read_by"]}
    for said in (
        "Ana takes lithium.",
        "intake form",
        "Claims bot",
        "We left out 2 records",
        "To advise you.",
    ):
        assert said in letter
    for hidden in ("bankrupt", "Counsel", "debt", "Olga", brother):
        assert hidden not in letter + str(copy)


def test_nothing_is_shown_before_the_identity_is_confirmed(acme):
    acme.retain("ana.reyes", "Likes tea.")
    case = Access(acme.api, identified=False)
    assert acme.api.get(f"/v1/{case.path}/items").status_code == 409
    assert acme.api.get(f"/v1/{case.path}/copy").status_code == case.provide("x").status_code == 409


def test_a_line_that_the_officer_has_not_seen_never_reaches_the_copy(acme):
    acme.retain("ana.reyes", "Likes tea.")
    case = Access(acme.api)
    digest = case.items()["digest"]
    acme.retain("ana.reyes", "Likes jam.")
    assert case.provide(digest).status_code == 409
    assert case.provide().status_code == case.provide(digest).status_code == 200
    acme.retain("ana.reyes", "Likes figs.")
    assert "figs" not in str(case.copy())


def test_an_erased_line_leaves_the_copy_and_the_download_is_remembered(acme):
    (line,) = acme.retain("ana.reyes", "Takes lithium.")
    case = Access(acme.api)
    case.provide()
    case.copy()
    acme.api.call("memory/delete", memory_id=line, hard=True)
    assert "lithium" not in case.letter() + str(case.copy())
    assert case.copy()["erased_since"] == 1
    ref = subjects.find("ana.reyes", tenant_id=acme.tenant.pk).id
    assert [copy.reference for copy in copies.outside(ref, [line], tenant_id=acme.tenant.pk)] == ["AR-0001"]


def test_another_persons_line_cannot_be_put_into_the_copy(acme):
    acme.retain("ana.reyes", "Likes tea.")
    case = Access(acme.api)
    assert (
        acme.api.post(f"/v1/{case.path}/choose", {"include": acme.retain("bo", "Is deaf.")}).status_code
        == 409
    )


def test_one_choice_settles_the_unmarked_items_of_a_page(acme):
    marked, *rest = acme.retain("ana.reyes", "Her son is six.", "Her mother is ill.", "Her boss is rude.")
    case, page = Access(acme.api), acme.pages()
    url = f"/requests/{case.id}/access/items"
    page.post(url, {marked: "include", "rest": "out", "unjudged": page.get(url).context["unjudged"]})
    assert [item["id"] for item in case.items()["items"] if item["withheld"]] == rest
    assert case.items()["unjudged"] == 0


def test_a_stranger_is_told_that_nothing_is_held(acme):
    case = Access(acme.api, "stranger")
    assert case.provide().json()["outcome"] == "nothing_held"
    assert "found nothing under the id that you gave" in case.letter()


@pytest.mark.parametrize(
    ("text", "is_doubtful"),
    [
        ("Ana Reyes moved to Lisbon on Monday.", False),
        ("Prefers tea.", False),
        ("Shares a flat with Tomasz.", True),
        ("Was seen by Dr Okonkwo.", True),
        ("Her daughter's school is closed.", True),
        ("Forward the post to jo@mail.example.", True),
        ("Ring +44 20 7946 0018.", True),
    ],
)
def test_lines_that_may_be_about_others_are_pointed_out(text, is_doubtful):
    assert bool(others.doubt(text, others.own_words(["ana.reyes"]))) == is_doubtful


def test_no_copy_is_provided_on_an_identity_that_the_ledger_does_not_record(acme):
    acme.retain("ana.reyes", "Ana takes lithium.")
    case = Access(acme.api, identified=False)
    Request.objects.update(identified_at=timezone.now())

    refusal = case.provide()
    assert refusal.status_code == 409 and "identified_at" in refusal.json()["detail"]
    assert Request.objects.get().is_open
