"""Regular expressions that are built from a concept or a name."""

import regex

from memory.idle import word_cache


@word_cache(500)
def compiled(pattern: str) -> regex.Pattern[str]:
    """The library's own caches have no age limit, so they would keep a forgotten number for good."""
    found = regex.compile(pattern, cache_pattern=False)
    regex.purge()  # It has noted the pattern's text all the same.
    return found
