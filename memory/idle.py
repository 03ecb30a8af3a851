"""Caches whose entries go after a while, even if nothing else happens."""

import ctypes
import platform
import threading
import time
from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Generic, TypeVar

V = TypeVar("V")

WORD_SECONDS = 300.0


def word_cache(
    size: int, seconds: float = WORD_SECONDS
) -> Callable[[Callable[[str], V]], Callable[[str], V]]:
    """`lru_cache`, emptied every so often: a word can be a name or a number from text that is erased later."""

    def decorate(compute: Callable[[str], V]) -> Callable[[str], V]:
        sweeper = threading.Thread()

        def sweep() -> None:
            while True:
                time.sleep(seconds)
                cached.cache_clear()

        @lru_cache(maxsize=size)
        @wraps(compute)
        def cached(word: str) -> V:
            nonlocal sweeper
            if not sweeper.is_alive():  # Also true in a forked child.
                started = threading.Thread(target=sweep, daemon=True)
                started.start()
                sweeper = started
            return compute(word)

        return cached

    return decorate


class IdleCache(Generic[V]):
    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._entries: dict[str, tuple[V, float]] = {}  # Least recently used first.
        self._lock = threading.Lock()
        self._sweeper = threading.Thread()

    def get(self, key: str, make: Callable[[], V]) -> V:
        """Other callers wait while `make` runs, so a value is made once."""
        with self._lock:
            value = self._entries.pop(key)[0] if key in self._entries else make()
            self._entries[key] = value, time.monotonic()
            if not self._sweeper.is_alive():  # Also true in a forked child.
                self._sweeper = threading.Thread(target=self._sweep, daemon=True)
                self._sweeper.start()
        return value

    def drop(self, key: str) -> None:
        with self._lock:
            self._entries.pop(key, None)

    def shrink(self, size_of: Callable[[V], int], limit: int) -> None:
        """Drop the least recently used until the rest fit. The newest stays whatever its size."""
        with self._lock:
            excess = sum(size_of(value) for value, _ in self._entries.values()) - limit
            for key in list(self._entries)[:-1]:
                if excess <= 0:
                    break
                excess -= size_of(self._entries.pop(key)[0])

    def __contains__(self, key: str) -> bool:
        return key in self._entries

    def _sweep(self) -> None:
        while True:
            time.sleep(self.seconds / 10)
            with self._lock:
                count, oldest = len(self._entries), time.monotonic() - self.seconds
                self._entries = {key: entry for key, entry in self._entries.items() if entry[1] > oldest}
                freed = len(self._entries) < count
            if freed and platform.libc_ver()[0] == "glibc":
                ctypes.CDLL(None).malloc_trim(0)  # Or glibc keeps about half of a model's memory.
