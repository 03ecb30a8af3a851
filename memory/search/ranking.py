"""Score a subject's lines for a query, by words and meaning together.

A turn in a dialogue often leaves its topic to the turns around it ("Yes, last May."), so a turn also
scores by its neighbours and by its conversation. Any other line stands alone, and gets those shares
from itself. The weights are those of a softmax regression, rounded; docs/recall.md has the method.
"""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from memory.language.network import Floats
from memory.search.index import NONE, Index, Line

K1, B = 0.9, 0.4  # BM25's saturation and length normalisation, as usual for short passages.
MIN_TURNS = 8  # A label that opens fewer lines may be a heading, as in "Allergy: penicillin".
UNSEEN_LINES = 100  # Without these, no word of a subject with a few lines would count as rare.
MAX_TERMS = 64  # Of a longer query, the rarest words count.

OWN_WORDS, NEARBY_WORDS, CONVERSATION_WORDS = 1.0, 2.5, 1.1
OWN_MEANING, CONVERSATION_MEANING = 5.5, 4.5
QUESTION_WORDS, QUESTION_MEANING = 0.6, 2.5  # From the question that a turn answers.
NAMED_SPEAKER, TURN_LENGTH, CONFIDENCE = 2.1, 1.0, 2.0
# What a word counts for in the turns one and two after it, and one and two before it.
NEARBY = {"after": (0.8, 0.6), "before": (0.6, 0.5)}

# For each line: its score, that of its own words, and whether the query's words reach it.
Scored = tuple[Floats, Floats, NDArray[np.bool_]]


@dataclass(frozen=True, slots=True)
class Hit:
    line: Line
    score: float
    shares_words: bool


def rank(index: Index, terms: Collection[str], vector: Floats | None, k: int) -> list[Hit]:
    """The best `k` lines, best first and newest among equals. Without a vector, words alone decide."""
    table = index.table.rows
    if not len(table):
        return []
    cosines = _cosines(index, vector)
    score = _score_dialogue if index.speakers else _score_alone
    scores, own, reached = score(index, set(terms), cosines)
    scores += CONFIDENCE * (table["confidence"] - 1)
    rows = np.flatnonzero(reached | ~np.isnan(cosines))
    if len(rows) > k:
        rows = rows[scores[rows] >= np.partition(scores[rows], -k)[-k]]
    rows = rows[np.lexsort((-rows, -scores[rows]))][:k]
    best = zip(rows.tolist(), scores[rows].tolist(), own[rows].tolist(), strict=True)
    return [Hit(index.lines[row], total, bool(words)) for row, total, words in best]


def _score_alone(index: Index, asked: set[str], cosines: Floats) -> Scored:
    """What `_score_dialogue` comes to where no line is a turn, with a fraction of its steps."""
    own, total = np.zeros(len(cosines), np.float32), 0.0
    for rows, weights, rarity in _weighted(index, asked):
        own[rows] += weights
        total += rarity
    own /= _balance(total)
    words, meaning = OWN_WORDS + NEARBY_WORDS + CONVERSATION_WORDS, OWN_MEANING + CONVERSATION_MEANING
    return words * own + meaning * _meaning_scores(cosines, own), own, own > 0


def _score_dialogue(index: Index, asked: set[str], cosines: Floats) -> Scored:
    table = index.table.rows
    turns = np.bincount(table["speaker"] - NONE)
    turns[0] = 0
    speaks = turns >= MIN_TURNS
    named = {
        name: speaker
        for name, speaker in index.speakers.items()
        if name and asked.issuperset(name) and speaks[speaker - NONE]
    }
    # A speaker's name says who spoke. As a word it would favour the turns in which others address them.
    topic = asked.difference(*named) or asked
    own, nearby, conversation = _word_scores(index, table, topic)
    meaning = _meaning_scores(cosines, own)
    before, is_turn = table["before"], speaks[table["speaker"] - NONE]
    answers = (before != NONE) & table["asks"][before]
    by_named = np.isin(table["speaker"], list(named.values()))
    scores = (
        OWN_WORDS * own
        + NEARBY_WORDS * nearby
        + CONVERSATION_WORDS * conversation
        + OWN_MEANING * meaning
        + CONVERSATION_MEANING * _best_of_thread(table["thread"], meaning)
        + answers * (QUESTION_WORDS * own + QUESTION_MEANING * meaning)[before]
        + NAMED_SPEAKER * by_named
        # Short turns are mostly greetings and assent.
        + TURN_LENGTH * is_turn * np.log((1 + np.minimum(table["length"], 40)) / 16)
    )
    return scores, own, (nearby > 0) | by_named


def _weighted(index: Index, terms: set[str]) -> Iterator[tuple[NDArray[np.intp], Floats, float]]:
    """For each word: the rows that hold it, its BM25 weight in each, and its rarity."""
    lengths = index.table.rows["length"]
    count, mean_length = len(lengths), lengths.mean()
    known = sorted((len(index.postings[term]), term) for term in terms if term in index.postings)
    for _, term in known[:MAX_TERMS]:
        counts = np.bincount(index.postings[term])
        rows = counts.nonzero()[0]
        mentions = counts[rows]
        rarity = math.log1p((count + UNSEEN_LINES - len(rows) + 0.5) / (len(rows) + 0.5))
        weights = rarity * mentions * (K1 + 1) / (mentions + K1 * (1 - B + B * lengths[rows] / mean_length))
        yield rows, weights, rarity


def _balance(total_rarity: float) -> float:
    """Dividing by this keeps words and meaning in balance for short and long queries."""
    return math.sqrt(5 * total_rarity) or 1.0


def _word_scores(index: Index, table: NDArray[Any], terms: set[str]) -> Floats:
    """BM25 of each line alone, of it with its neighbours, and of its conversation.

    In the last two each word counts once, where it is strongest, so covering the query beats repeating it.
    """
    count, threads = len(table), table["thread"]
    scores = np.zeros((3, count), np.float32)
    total = 0.0
    for rows, weights, rarity in _weighted(index, terms):
        total += rarity
        nearby, best = np.zeros((2, count), np.float32)
        nearby[rows] = weights
        scores[0] += nearby
        for direction, shares in NEARBY.items():
            reached, carried = rows, weights
            for share in shares:
                reached = table[direction][reached]
                reached, carried = reached[reached != NONE], carried[reached != NONE]
                nearby[reached] = np.maximum(nearby[reached], share * carried)
        scores[1] += nearby
        np.maximum.at(best, threads[rows], weights.astype(np.float32))
        scores[2] += best[threads]
    scores /= _balance(total)
    return scores


def _cosines(index: Index, vector: Floats | None) -> Floats:
    """That of each line's closest passage, and NaN where there is none."""
    cosines = np.full(len(index.lines), -np.inf, np.float32)
    if vector is not None and len(index.owners.rows):
        np.maximum.at(cosines, index.owners.rows, index.vectors.rows @ vector)
    cosines[np.isinf(cosines)] = np.nan
    return cosines


def _meaning_scores(cosines: Floats, own_words: Floats) -> Floats:
    """Cosines less their mean. A line with no vector is taken to be as close as its words suggest."""
    missing = np.isnan(cosines)
    if missing.all():
        return np.zeros_like(cosines)
    scores: Floats = cosines - cosines[~missing].mean()
    if missing.any():
        scores[missing] = scores[~missing].max() * own_words[missing] / (own_words.max() or 1)
    return scores


def _best_of_thread(threads: NDArray[np.int32], scores: Floats) -> Floats:
    best = scores.copy()
    np.maximum.at(best, threads, scores)
    return best[threads]
