import time

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory.idle import IdleCache
from memory.language import words
from memory.search import ranking
from memory.search.index import Index, Line
from memory.search.ranking import rank

WORDS = st.lists(st.sampled_from(["bees", "roof", "violin", "Porto", "the", "why?"]), min_size=1, max_size=4)
LINES = st.lists(
    st.tuples(st.sampled_from(["", "Ana: ", "Bo: "]), WORDS, st.sampled_from(["", "a", "b"])), max_size=30
)


def ranked(index, query, vector=None, k=5):
    return {hit.line.id: hit.score for hit in rank(index, words.terms(query), vector, k)}


@given(LINES, st.integers(0, 30), WORDS)
def test_an_index_that_grew_ranks_like_one_built_at_once(drawn, cut, query):
    lines = [Line(str(n), label + " ".join(text), 1, thread) for n, (label, text, thread) in enumerate(drawn)]
    random = np.random.default_rng(0)
    passages = {line.id: random.normal(size=(1 + len(line.text) % 2, 4)).astype("f") for line in lines[::2]}
    whole, grown = Index(lines), Index(lines[:cut])
    whole.add_vectors(passages)
    for line in lines[cut:]:
        grown.add([line])
    for id in reversed(passages):
        grown.add_vectors({id: passages[id]})
    asked = " ".join(query), np.ones(4, "f"), 30
    assert ranked(grown, *asked) == pytest.approx(ranked(whole, *asked), abs=1e-4)
    assert ranked(grown.without(()), *asked) == pytest.approx(ranked(whole, *asked), abs=1e-4)


def test_an_answer_is_found_through_its_question_but_not_across_conversations():
    turns = [("Bo: When did you sell the boat?", "a"), ("Cy: Good morning.", "b"), ("Ana: Last May.", "a")]
    index = Index(Line(text, text, 1, thread) for text, thread in turns)
    assert list(ranked(index, "boat")) == ["Bo: When did you sell the boat?", "Ana: Last May."]


def test_plain_facts_lend_nothing_to_their_neighbours():
    index = Index(Line(text, text, 1, "a") for text in ["Sold the boat.", "Keeps bees."])
    assert list(ranked(index, "boat")) == ["Sold the boat."]


def test_naming_a_speaker_favours_what_they_said_over_what_was_said_to_them():
    chat = [f"{name}: Fine weather." for name in ["Ana", "Bo"] * 8]
    chat += ["Ana: I sold my boat in spring.", "Bo: Ana, I sold my boat."]
    index = Index(Line(str(n), text, 1, str(n)) for n, text in enumerate(chat))
    assert list(ranked(index, "Ana boat", k=1)) == ["16"]


def test_an_idle_entry_goes_without_any_further_call():
    cache = IdleCache(0.05)
    cache.get("key", object)
    deadline = time.monotonic() + 30
    while "key" in cache and time.monotonic() < deadline:
        time.sleep(0.02)
    assert "key" not in cache


@pytest.mark.parametrize("embedded", [0, 20, 40])
def test_lines_that_are_no_turns_score_as_they_would_in_a_dialogue(monkeypatch, embedded):
    random = np.random.default_rng(1)
    texts = [" ".join(random.choice(["tea", "bees", "boat", "roof", "cat"], 1 + n % 4)) for n in range(40)]
    index = Index(Line(str(n), text, random.random()) for n, text in enumerate(texts))
    index.add_vectors({str(n): random.random((1, 8), np.float32) for n in range(embedded)})
    asked = index, {"tea", "boat", "zebra"}, random.random(8, np.float32), 30
    with monkeypatch.context() as patch:
        patch.delattr(ranking, "_score_dialogue")
        short = ranking.rank(*asked)
    monkeypatch.setattr(ranking, "_score_alone", ranking._score_dialogue)
    long = ranking.rank(*asked)
    assert [(hit.line, hit.shares_words) for hit in short] == [(hit.line, hit.shares_words) for hit in long]
    assert [hit.score for hit in short] == pytest.approx([hit.score for hit in long], abs=1e-4)
