import pytest

from memory.models.rules import Alias, Rule
from memory.rules import RuleText


def listed(cast):
    return cast.agent.call("memory/rules/list", subject="ana")


def test_a_rule_is_stored_once_listed_and_deleted(acme, outsider):
    rule = {"text": "Refunds need a manager.", "condition": "amount > `500`"}
    first, again = (acme.agent.call("memory/rules", subject="ana", **rule)["rule_id"] for _ in range(2))
    assert first == again
    assert listed(acme)["rules"] == [{"rule_id": first, **rule}]
    assert outsider.agent.call("memory/rules/delete", ids=[first]) == {"deleted": 0}
    assert acme.agent.call("memory/rules/delete", ids=[first]) == {"deleted": 1}
    assert not Rule.objects.exists()


@pytest.mark.parametrize(
    ("condition", "state", "applies"),
    [
        (None, "anything", True),
        ("amount > `500`", {"amount": 900}, True),
        ("amount > `500`", {"amount": 90}, False),
        ("amount > `500`", {"amount": "many"}, False),
        ("amount > `500`", "a text", False),
        ("amount", {"amount": 0}, True),
        ("tags", {"tags": []}, False),
        ("contains(@, 'refund')", "a refund, please", True),
        ("contains(['a', 'b'], tier)", {"tier": "b"}, True),
        ("starts_with(name, 'A')", {}, False),
    ],
)
def test_a_condition_is_true_or_false_as_jmespath_says(condition, state, applies):
    assert RuleText("Text.", condition).applies(state) is applies


@pytest.mark.parametrize(
    "condition",
    ["zelda > 500", "zelda(@)", "length(zelda, a)", "[@, zelda]", "join(@, zelda)", "(" * 499, "'zelda"],
)
def test_a_bad_condition_is_refused_without_being_quoted(acme, condition):
    response = acme.agent.post(
        "/v1/memory/rules", {"subject": "ana", "text": "Text.", "condition": condition}
    )
    assert (response.status_code, response.json()["field"]) == (400, "condition")
    assert b"zelda" not in response.content


def test_recall_sees_through_aliases_in_both_directions(acme):
    acme.retain("ana", "Zorb owes rent.", "Quill Vantry has moved.", "Likes tea.")
    acme.agent.call("memory/aliases", subject="ana", aliases={"Quill Vantry": ["Zorb"]})
    for query in ("zorb", "Quill Vantry"):
        lines = acme.agent.call("memory/recall", subject="ana", query=query, k=2)["lines"]
        assert {line["text"] for line in lines} == {"Zorb owes rent.", "Quill Vantry has moved."}


def test_setting_aliases_replaces_those_of_the_names_given(acme):
    acme.agent.call(
        "memory/aliases", subject="ana", aliases={"Bob": ["Rob"], "Liz": ["Beth"], "Al": ["Bert"]}
    )
    answer = acme.agent.call("memory/aliases", subject="ana", aliases={"bob": ["Bobby"], "Liz": []})
    assert listed(acme)["aliases"] == {"Al": ["Bert"], "bob": ["Bobby"]}
    assert answer["names"] == Alias.objects.count() == 2
