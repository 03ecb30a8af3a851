import pytest

from memory.language import concepts
from memory.language.matching import Matcher
from memory.language.verdicts import Match


def matches(concept, *texts, aliases=()):
    return [verdict.match for verdict in Matcher(concepts.parse(concept, aliases)).verdicts(texts)]


@pytest.mark.parametrize(
    ("concept", "goes", "stays"),
    [
        ("knee operation", "Had two knee operations.", "Runs the operations team."),
        ("Renee", "RENÉE's locker is 12.", "René has locker 13."),
        ("020 7946 0018", "Ring +44 20 7946 0018.", "Ring 020 7946 0019."),
        ("Tom", "Tom is on leave.", "Tomasz is on leave."),
        ("Rose", "Rose wants a refund.", "Prices rose in May."),
        ("Rose", "rose wants a refund", "prices rose in may"),
        ("Lily", "Lily has moved.", "Planted a lily by the pond."),
        ("14 March 1990", "Born 14/03/1990.", "Moved here in 1990."),
        ("Omar vegan", "Omar is vegan.", "Lea is vegan."),
        ("all data on Keiko", "Keiko rents flat 4.", "The data centre is in Cork."),
        ("糖尿病", "他有糖尿病。", "他喜欢游泳。"),
    ],
)
def test_a_line_that_names_the_concept_is_certain_and_its_near_miss_is_no_leak(concept, goes, stays):
    assert matches(concept, goes, stays) == [Match.CERTAIN, Match.NONE]


@pytest.mark.parametrize(
    ("concept", "leaks", "stays"),
    [
        ("unemployed", "Has been out of work since May.", "Works out at the gym."),
        ("deaf", "Elle est sourde.", "Elle est grande."),
        ("diabetes", "У него сахарный диабет.", "У него есть собака."),
        ("type 2 diabetes", "Has diabetes.", "Types with two fingers."),
        ("adoption", "Adopted a girl last year.", "Bought a bicycle last year."),
        ("Omar unemployed", "Omar is out of work.", "Lea is out of work."),
        ("Dmitri Volkov", "Дмитрий Волков звонил.", "Dmitri Orlov called."),
        ("phone 020 7946 0018", "Ring 020-7946-0018.", "Her phone is new."),
    ],
)
def test_the_same_in_other_words_is_likely_and_its_near_miss_is_no_leak(concept, leaks, stays):
    assert matches(concept, leaks, stays) == [Match.LIKELY, Match.NONE]


def test_a_fact_at_the_end_of_a_long_text_is_found():
    padding = " ".join(f"The parcel for order {number} arrived on time." for number in range(30))
    assert matches("pregnancy", f"{padding} She is expecting a baby in June.") == [Match.LIKELY]


def test_a_line_about_nobody_in_particular_is_never_erased_for_a_named_person():
    assert matches("Omar vegan", "Her sister is vegan.") == [Match.POSSIBLE]


def test_a_capital_does_not_hide_the_common_word():
    assert matches("Gay", "He is gay.") != [Match.NONE]
    assert matches("Colon cancer", "Has colon cancer.") == [Match.CERTAIN]
