import weakref

from memory.idle import word_cache
from tests.support.stack import eventually


class Word(str):
    """Unlike `str`, it can be watched for being freed."""


def test_a_word_cache_lets_go_of_its_words_without_being_used_again():
    computed = []
    length = word_cache(10, seconds=0.3)(lambda word: computed.append(len(word)) or len(word))
    word = Word("zygomorphism")
    assert (length(word), length(word), computed) == (12, 12, [12])
    watched = weakref.ref(word)
    del word
    assert watched() is not None
    eventually(lambda: watched() is None)
