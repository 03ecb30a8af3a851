import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory.decisions.phrasing import answered, as_statement, describe, opposite, predicate


@pytest.mark.parametrize(
    ("question", "statement"),
    [
        ("Has the contact opted out?", "The contact has opted out."),
        ("Is Ines Kolb on leave?", "Ines Kolb is on leave."),
        ("Does she have a dog?", "She has a dog."),
        ("Does the patient's son fly?", "The patient's son flies."),
        ("Should the launch email be sent?", "The launch email should be sent."),
        ("Did the user ever ask to be called?", "The user did ask to be called."),
        ("should we call", "We should call."),
        ("Has opted out", "Has opted out"),
        ("Has opted out?", "Has opted out"),
        ("Is allergic to penicillin?", "Is allergic to penicillin"),
    ],
)
def test_a_question_becomes_a_statement(question, statement):
    assert as_statement(question) == statement


@pytest.mark.parametrize(
    ("question", "option", "statement"),
    [
        ("Which drug should we give?", "aspirin", "We should give aspirin."),
        ("Which team should handle it?", "billing", "Billing should handle it."),
        ("What should we do?", "do not send it", "We should not send it."),
        ("What is the priority?", "low", "The priority is low."),
        ("Seat", r"\1", r"Seat \1."),
    ],
)
def test_an_option_takes_the_place_of_the_question_word(question, option, statement):
    assert answered(question, option) == statement


def test_only_a_proposal_has_an_opposite():
    texts = ["We should call.", "We shouldn't call.", "We called."]
    assert [opposite(text) for text in texts] == ["We should not call.", "We should call.", None]


def test_a_state_reads_the_same_whatever_the_order_of_its_keys():
    state = {"order": {"total_cost": 12, "gifts": ["a hat"]}, "paid": False, "note": None}
    assert describe(state) == "The order gifts is a hat. The order total cost is 12. It is not paid."
    assert describe(dict(reversed(state.items()))) == describe(state)


@given(
    st.lists(
        st.sampled_from(["Is", "does", "What", "the", "we", "Al's", "should", "be", "?", " ", "\n", "é"])
    )
)
def test_any_wording_gives_some_text(parts):
    text = " ".join(parts) + "?"
    assert predicate(as_statement(text)) and answered(text, "x")
