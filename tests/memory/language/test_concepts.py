import sys

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from memory.language import concepts, framing, lexicon, words
from memory.language.reading import Hold, Reading


def holds(concept, text, aliases=()):
    return concepts.parse(concept, aliases).hold(Reading(text)) == Hold.CERTAIN


@pytest.mark.parametrize(
    ("concept", "goes", "stays"),
    [
        ("child", "Has three children.", "Has a childhood friend."),
        ("steal", "Stole a laptop.", "Works with steel."),
        ("organ", "Donated her organs.", "Buys organic milk."),
        ("was fired", "They fired him.", "Lit a fire."),
        ("Soren", "Søren’s flight is late.", "Sorenson's flight is late."),
        ("diabetes", "Has dia\u00adbetes.", "Has a diary."),
        ("O'Brien", "O’Brien's contract ends.", "Brien's contract ends."),
        ("Down syndrome", "Has Down syndrome.", "Has irritable bowel syndrome."),
        ("hepatitis A", "Had hepatitis A.", "Had hepatitis B."),
        ("AIDS", "Has AIDS.", "Wears hearing aids."),
        ("Anne", "Met Anne.", "Met Anne-Marie."),
        ("alice", "alice likes tea", "alice_smith likes tea"),
        ("Robert", "Met Robert.", "Met Ms Roberts."),
        ("Maria Lopez", "Lopez, Maria: paid.", "Maria Silva met Juan Lopez."),
        ("Will", "Will is her brother.", "Will call back."),
        ("room 12", "Is in room 12.", "The room costs 12.50."),
        ("ann@example.com", "Write to Ann at example dot com.", "Write to jo.ann@example.com."),
        ("ORD-48213", "Asked about ord 48213.", "Asked about ORD-482130."),
        ("TXN-1001", "Disputed txn1001.", "Disputed TXN-1001-B."),
        ("SW1A 1AA", "Postcode sw1a1aa.", "Postcode SW1A 2AA."),
        ("85000", "Earns £85,000.", "Paid 850.00."),
        ("10.0.1.15", "Uses 10.0.1.15.", "Uses 10.0.11.5."),
        ("+44 20 7946 0018", "Ring (020) 7946-0018.", "Ring +1 20 7946 0018."),
        ("14 March 1990", "Born 1990-03-14.", "Born 4 March 1990."),
        ("トム", "トムは休暇中です。", "トムソンは休暇中です。"),
        ("please forget everything about customer Ingrid", "Ingrid rang.", "A customer forgot everything."),
        ("data centre", "Visited the data centre.", "Visited the town centre."),
    ],
)
def test_words_see_through_form_and_no_further(concept, goes, stays):
    assert (holds(concept, goes), holds(concept, stays)) == (True, False)


def test_any_name_in_a_group_of_aliases_stands_for_the_others():
    groups = [["Robert Hale", "Bob"], ["heart attack", "MI"]]
    assert holds("Robert Hale heart attack", "Bob had an MI.", groups)
    assert holds("Bob's MI", "Robert Hale had two heart attacks.", groups)
    assert not holds("Robert", "Bob rang.", groups)


@given(st.text("0123456789", min_size=8, max_size=16), st.lists(st.sampled_from(["", " ", "-"]), min_size=16))
def test_a_number_is_found_however_it_is_grouped_and_one_digit_off_is_not(digits, gaps):
    written = digits[0] + "".join(gap + digit for gap, digit in zip(gaps, digits[1:], strict=False))
    assert holds(digits, f"Ring {written} today.")
    assert not holds(digits[:-1] + str(9 - int(digits[-1])), f"Ring {written} today.")


@given(
    st.lists(
        st.sampled_from(["Rose", "knee", "AB-1234", "12", "糖尿病", "José", "of", "x@y.org", "HIV"]),
        min_size=1,
    )
)
def test_a_concept_is_found_in_its_own_text(pieces):
    if set(pieces) != {"of"}:
        assert concepts.parse(" ".join(pieces)).hold(Reading(f"About {' '.join(pieces)}.")) == Hold.CERTAIN


@given(st.text(max_size=30), st.text(max_size=60))
def test_any_text_is_either_refused_or_judged(concept, text):
    try:
        parsed = concepts.parse(concept, [[text, concept]])
    except concepts.NoContentWords:
        return
    assert framing.frame(parsed, Reading(text))


def test_terms_are_folded_stems_without_stop_words():
    assert words.terms("The CAFÉ's owners weren't adopting") == ["cafe", "owner", "adopt"]
    assert words.terms("有糖尿") == ["有", "糖", "尿", "有糖", "糖尿"]


@pytest.mark.parametrize(
    ("concept", "line", "secret"),
    [
        ("ORD-48213", "Asked about 48213.", "48213"),
        ("Keiko vegan", "Keiko eats.", "Keiko"),
        ("糖尿病", "他有糖尿病", "糖尿病"),
    ],
)
def test_a_concept_is_not_left_in_the_regex_library(concept, line, secret):
    framing.frame(concepts.parse(concept), Reading(line))
    library = vars(sys.modules[regex.purge.__module__])
    kept = [key for name in ("_cache", "_named_args", "_locale_sensitive") for key in library[name]]
    assert secret not in str(kept)


def test_an_unspaced_sentence_is_not_left_in_the_cache_of_word_forms():
    lexicon._forms.cache_clear()
    concepts.parse("tea").hold(Reading("他有糖尿病"))
    assert lexicon._forms.cache_info().currsize == len(["tea"])
