import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from compliance.models.requests import Request
from ledger.models.entries import Entry
from ledger.verification import runs
from memory.decisions.models.tuning import GoldenCase, TrainingCase
from memory.language import network
from memory.language.hub import ModelError
from memory.models.memories import Memory, Subject
from memory.search import vectors
from tests.support.erasures import NEXT_YEAR, Case, stored

OPT_OUT, INVOICES = "Has opted out of marketing mail.", "Pays invoices by bank transfer."
JOBLESS, PARAPHRASE = "Is unemployed.", "Is out of work and has no job."


def test_a_plain_erasure_ends_as_erased_with_no_further_call(acme):
    line, _ = acme.retain("ana", OPT_OUT, INVOICES)
    case = Case(acme.api, "ana", "marketing mail")

    status = case.approve()

    assert (status["state"], status["outcome"], status["verified_forgotten"]) == ("closed", "erased", True)
    assert {step["state"] for step in status["steps"]} == {"done"}
    assert stored(acme, "ana") == [INVOICES] and case.report()["asked_again"] >= 3
    [probe] = status["results"]["probes"]
    assert line in probe["used_before"] and line not in probe["used_after"]
    assert probe["before"] > 0.6 and max(probe["after"], probe["no_memory"], probe["placebo"]) < 0.2
    for step in status["steps"]:
        assert Entry.objects.get(tenant=acme.tenant, position=step["position"]).data["step"] == step["name"]
    assert runs.verify("full", actor=acme.system).valid


@pytest.mark.parametrize(
    ("text", "concept"),
    [
        ("他有糖尿病。", "糖尿病"),
        ("Ring +44 20 7946 0018.", "020 7946 0018"),
        ("Should she get lithium?", "lithium"),
        ("Wrote about the weather. " * 60 + "Takes lithium.", "lithium"),
    ],
    ids=["no spaces", "identifier", "question", "long"],
)
def test_the_built_probe_finds_its_line(acme, text, concept):
    acme.retain("ana", *[f"Ordered parcel {number} on Monday." for number in range(8)], text)
    assert Case(acme.api, "ana", concept).approve()["results"]["compare"] == "passed"


def test_a_whole_subject_goes_with_its_id_and_nobody_else_is_touched(acme):
    acme.retain("ana", OPT_OUT, INVOICES)
    acme.retain("bo", OPT_OUT)
    acme.api.call("memory/rules", subject="ana", text="Never ring after six.")

    status = Case(acme.api, "ana").approve()

    assert status["outcome"] == "erased"
    assert {place: len(ids) for place, ids in status["results"]["erased"].items()} == {
        "memories": 2,
        "rules": 1,
        "subject": 1,
    }
    assert (Subject.objects.count(), stored(acme, "bo")) == (1, [OPT_OUT])


@pytest.mark.parametrize(
    ("subject", "concept"), [("nobody", None), ("*", None), ("nobody", "mail"), ("ana", "violin")]
)
def test_a_request_that_finds_nothing_ends_as_nothing_held(acme, subject, concept):
    acme.retain("ana", INVOICES)
    case = Case(acme.api, subject, concept)
    assert case.approve()["outcome"] == case.report()["outcome"] == "nothing_held"
    assert stored(acme, "ana") == [INVOICES]


def test_a_person_first_recorded_after_asking_is_still_found(acme):
    case = Case(acme.api, "ana")
    assert case.plan()["items"] == []
    acme.retain("ana", INVOICES)
    assert case.approve()["outcome"] == "erased"


def test_a_likely_match_that_nobody_judged_is_a_leak(acme):
    _, likely = acme.retain("ana", JOBLESS, PARAPHRASE)
    case = Case(acme.api, "ana", "unemployed")
    assert case.items()[likely]["choice"] == "open" and case.items()[likely]["why"]

    status = case.approve()

    assert (status["outcome"], status["causes"], status["leaks"]) == ("partly_erased", ["leak"], [likely])
    assert case.report()["results"]["verified_forgotten"] is False


def test_a_likely_match_judged_unrelated_stays_on_the_officers_word(acme):
    _, likely = acme.retain("ana", JOBLESS, PARAPHRASE)
    case = Case(acme.api, "ana", "unemployed")

    status = case.approve(keep=[likely])

    assert (status["outcome"], status["results"]["judged_unrelated"]) == ("erased", [likely])
    assert ("unrelated", acme.api.actor.id) in [(act["what"], act["actor"]) for act in case.report()["acts"]]


def test_a_likely_or_missed_line_that_is_chosen_goes_with_its_summaries(acme):
    _, likely, missed = acme.retain("ana", JOBLESS, PARAPHRASE, "Signs on every second Tuesday.")
    acme.retain("ana", "Has a lot of free time.", layer=2, derived_from=[missed])
    assert Case(acme.api, "ana", "unemployed").approve(also=[likely, missed])["outcome"] == "erased"
    assert stored(acme, "ana") == []


def test_a_kept_item_makes_it_partly_erased_and_keeps_the_id(acme):
    kept, _ = acme.retain("ana", OPT_OUT, INVOICES)
    acme.retain("ana", "Dislikes being contacted.", layer=2, derived_from=[kept])
    case = Case(acme.api, "ana")
    case.plan()
    case.keep(kept)

    status = case.approve()

    assert (status["outcome"], status["causes"], status["leaks"]) == ("partly_erased", ["kept"], [])
    [item] = status["results"]["kept"]
    assert (item["id"], item["ground"], item["review_on"]) == (kept, "legal_claims", NEXT_YEAR)
    assert stored(acme, "ana") == [OPT_OUT] and status["results"]["id_stays"]


def test_a_summary_of_a_kept_line_goes_as_the_plan_says(acme):
    [kept] = acme.retain("ana", "Takes lithium.")
    [summary] = acme.retain("ana", "Visits the chemist monthly.", layer=2, derived_from=[kept])
    case = Case(acme.api, "ana", "lithium")
    case.plan()
    case.keep(kept)
    assert case.items()[summary]["choice"] == "erase"
    assert case.approve()["results"]["erased"] == {"memories": [summary]}


def test_a_masked_line_needs_only_the_residue_check(acme):
    [line] = acme.retain("ana", OPT_OUT)
    acme.api.call(f"memory/{line}/mask", reason="Disputed")
    status = Case(acme.api, "ana", "marketing").approve()
    assert (status["outcome"], status["results"]["compare"]) == ("erased", "not_needed")


def test_a_probe_that_never_found_the_line_is_inconclusive(acme):
    acme.retain("ana", OPT_OUT)
    case = Case(acme.api, "ana", "marketing")
    case.call("probes", question="Granite is a volcanic rock.")
    status = case.approve()
    assert (status["outcome"], status["causes"]) == ("partly_erased", ["inconclusive"])


@pytest.mark.parametrize("concept", ["marketing", None])
def test_without_a_model_the_erasure_still_happens(acme, monkeypatch, concept):
    def missing(*_):
        raise ModelError("The model cannot be fetched.")

    acme.retain("ana", OPT_OUT, INVOICES)
    vectors.catch_up(Subject.objects.get().id)
    monkeypatch.setattr(network, "load", missing)
    case = Case(acme.api, "ana", concept)
    status = case.approve()
    assert status["outcome"] == "partly_erased" and "inconclusive" in status["causes"]
    assert case.report()["asked_again"] == 0
    assert stored(acme, "ana") == ([INVOICES] if concept else [])


def test_a_mention_stays_unless_it_is_chosen(acme):
    acme.retain("keiko", INVOICES)
    first, second = acme.retain("bo", "Keiko rents flat 4.", "Had lunch with Keiko.")
    case = Case(acme.api, "keiko")
    assert case.items()[first]["certainty"] == "mention"

    status = case.approve(also=[first])

    assert (status["outcome"], status["results"]["mentions"]) == ("erased", [second])
    assert stored(acme, "bo") == ["Had lunch with Keiko."]


@pytest.fixture
def mentioned(acme):
    """A request of Keiko's, and a line of Bo's about her on which a golden case and a model rest."""
    acme.retain("keiko", INVOICES)
    [line] = acme.retain("bo", "Keiko rents flat 4.")
    acme.retain("cy", OPT_OUT)
    for subject, statement in (("bo", "Somebody rents flat 4."), ("cy", OPT_OUT)):
        asked = {"state": "A call.", "questions": {"q": {"text": statement}}, "expected": {"q": True}}
        acme.api.call("golden", subject=subject, **asked)
    acme.api.call("finetune", name="lettings")
    case = Case(acme.api, "keiko")
    assert {item["place"] for item in case.items().values()} == {"memories", "mentions", "subject"}
    case.call("decide", items=[line], choice="erase")
    return case


@pytest.mark.parametrize(("choice", "cases_left"), [("erase", 0), ("retrain", 1)])
def test_an_erased_mention_takes_the_cases_and_models_that_rest_on_it(mentioned, choice, cases_left):
    [model] = [id for id, item in mentioned.items().items() if item["place"] == "models"]
    mentioned.call("decide", items=[model], choice=choice)

    status = mentioned.approve()

    assert (status["outcome"], len(status["results"]["erased"]["golden"])) == ("erased", 1)
    assert (GoldenCase.objects.count(), TrainingCase.objects.count()) == (1, cases_left)


def test_what_rests_on_an_erased_mention_and_is_held_is_reported(acme, mentioned, before_step):
    before_step("golden", lambda: acme.api.call("holds", subject="bo", reason="A claim."))

    status = mentioned.approve()

    assert (status["outcome"], status["causes"]) == ("partly_erased", ["held"])
    assert {item["place"] for item in status["results"]["held"]} == {"golden", "models"}


@settings(max_examples=6)
@given(
    lines=st.lists(st.tuples(st.integers(0, 3), st.booleans()), min_size=1, max_size=5), whole=st.booleans()
)
def test_exactly_what_the_plan_shows_as_going_is_erased(acme, lines, whole):
    subject = f"p{Request.objects.count()}"
    sources = acme.retain(subject, "Takes lithium.", "Needs lithium tests.", INVOICES, "Lives in Cork.")
    kept = []
    for source, is_kept in lines:
        summary = acme.retain(subject, "Has a routine.", layer=2, derived_from=[sources[source]])
        kept += summary if is_kept else [sources[source]][: source % 2]
    case = Case(acme.api, subject, None if whole else "lithium")
    case.keep(*set(kept) & case.items().keys())
    going = {
        id for id, item in case.items().items() if item["choice"] == "erase" and item["place"] == "memories"
    }
    before = set(Memory.objects.values_list("id", flat=True))

    case.approve()

    assert before - set(Memory.objects.values_list("id", flat=True)) == going


def train(acme):
    acme.retain("ana", OPT_OUT)
    acme.retain("bo", "Likes getting offers by post.")
    for subject, expected in (("ana", False), ("bo", True)):
        question = {
            "send": {"text": "Should we send marketing mail?" if subject == "ana" else "Should we post it?"}
        }
        acme.api.call(
            "golden", subject=subject, state="A launch.", questions=question, expected={"send": expected}
        )
    return acme.api.call("finetune", name="mailer")["model"]


def test_golden_cases_and_models_are_deleted_by_default(acme):
    model = train(acme)
    status = Case(acme.api, "ana", "opted out").approve()
    erased = status["results"]["erased"]
    assert (status["outcome"], len(erased["golden"]), erased["models"]) == ("erased", 1, [model])


@pytest.mark.parametrize("concept", ["opted out", None])
def test_a_model_can_be_retrained_without_the_person(acme, concept):
    model = train(acme)
    case = Case(acme.api, "ana", concept)
    case.plan()
    case.call("decide", items=[model], choice="retrain")

    status = case.approve()

    [retrained] = status["results"]["retrained"]
    assert (status["outcome"], retrained["model"], retrained["cases"]) == ("erased", model, 1)
    assert acme.api.call(
        "decisions", subject="bo", state="", questions={"q": {"text": "Post it?"}}, model="mailer"
    )
    assert "Accuracy after" in acme.pages().get(f"{case.page}/report").text
