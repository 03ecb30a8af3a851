"""Addresses, numbers, codes and dates, found however they are spaced and punctuated."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import regex

from memory.language import patterns, words
from memory.language.reading import Hold, Reading

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?P<month>(?:{'|'.join(_MONTHS)})[a-z]{{0,6}})\.?"
_DAY, _YEAR = r"(?P<day>[0-9]{1,2})(?:st|nd|rd|th)?", r"(?P<year>[0-9]{4})"
_DATE = regex.compile(
    rf"(?<![\w./-])(?:{_YEAR}[-/.](?P<month>[0-9]{{1,2}})[-/.]{_DAY}"
    rf"|(?P<either>){_DAY}[-/.](?P<month>[0-9]{{1,2}})[-/.]{_YEAR}"
    rf"|{_DAY}\.? (?:of )?{_MONTH},? {_YEAR}|{_MONTH} {_DAY},? {_YEAR})(?![0-9]|[-/.][0-9])",
    regex.IGNORECASE,
)
_EMAIL = regex.compile(r"(?<![\w.%+-])[\w.%+-]++@[\w-]++(?:\.[\w-]++)++", regex.ASCII)
_SPELT_AT = regex.compile(r" ?[(\[{]at[)\]}] ?| at (?=[\w-]+(?: dot |\.\w| ?[(\[{]dot))| @ ")
_SPELT_DOT = regex.compile(r" ?[(\[{]dot[)\]}] ?| dot ")
_DIGITS = r"\+?\(?[0-9](?:[ ().\-/\u2010-\u2015]{0,3}[0-9])*+"
_NUMBER = regex.compile(rf"(?<![a-z0-9]){_DIGITS}")
# Groups of capitals and digits ("SW1A 1AA"), or one run that holds a digit, an underscore or a dot.
_CODE = regex.compile(
    r"(?<![A-Za-z0-9])(?:\+?\(?[A-Z0-9]++(?:[ ().,/\-\u2010-\u2015]{1,2}[A-Z0-9]++(?![a-z]))++"
    r"|[A-Za-z0-9]++(?:[-_./,:][A-Za-z0-9]++)*+)"
)
_ANY = regex.compile(f"(?P<email>{_EMAIL.pattern})|(?P<date>(?i:{_DATE.pattern}))|{_CODE.pattern}")
_SEPARATORS = r"[\s().,:/_#'’\-\u2010-\u2015]{0,3}"
SHORTEST_CODE = 5
SHORTEST_PHONE = 7


@dataclass(frozen=True)
class Email:
    address: str

    def hold(self, line: Reading) -> Hold:
        found = _EMAIL.findall(_SPELT_AT.sub("@", _SPELT_DOT.sub(".", line.folded)))
        if self.address in found:
            return Hold.CERTAIN
        # Some providers deliver "a.b+shop@" to "ab@", and others to somebody else.
        return Hold.DOUBTFUL if _mailbox(self.address) in map(_mailbox, found) else Hold.ABSENT


@dataclass(frozen=True)
class Date:
    readings: frozenset[tuple[int, int, int]]

    def hold(self, line: Reading) -> Hold:
        found = [_readings(match) for match in _DATE.finditer(line.folded)]
        if self.readings in found and len(self.readings) == 1:
            return Hold.CERTAIN
        return Hold.DOUBTFUL if any(self.readings & other for other in found) else Hold.ABSENT


@dataclass(frozen=True)
class Code:
    """A phone, account or order number, a postcode, a handle, a host name."""

    written: str

    @cached_property
    def _squeezed(self) -> str:
        return regex.sub(r"[\W_]", "", self.written)

    @cached_property
    def _pattern(self) -> regex.Pattern[str]:
        opening = r"(?<![a-z0-9]|[0-9][-.,/])" if self._squeezed[0].isdigit() else r"(?<![a-z0-9][-._]?)"
        closing = r"(?![a-z0-9]|[-_][a-z0-9]|[,/][0-9]|\.(?!00\b)[a-z0-9])"
        return patterns.compiled(opening + _SEPARATORS.join(self._squeezed) + closing)

    def hold(self, line: Reading) -> Hold:
        found = self._pattern.findall(line.folded)
        if any(self._is_same(other) for other in found):
            return Hold.CERTAIN
        if found and not regex.search("[0-9]", self.written):
            return Hold.DOUBTFUL
        if self._squeezed.isdigit() and len(self._squeezed) >= SHORTEST_PHONE and not self._dots_count:
            return max(map(self._as_phone, _NUMBER.finditer(line.folded)), default=Hold.ABSENT)
        # The telling half by itself: the number of "ORD-48213", the word of "COVID-19", "85k" for 85000.
        half = regex.search(r"(?<=[a-z]\W?)[0-9]{4,}$|^[a-z]{4,}(?=-[0-9]{1,2}$)", self.written)
        short = half[0] if half else regex.sub(r"000$", "k", self._squeezed)
        alone = rf"(?<![\w.,-]){short}(?!\w|[-.,]\w| [0-9])"
        is_there = short != self._squeezed and patterns.compiled(alone).search(line.folded)
        return Hold.DOUBTFUL if is_there else Hold.ABSENT

    @property
    def _dots_count(self) -> bool:
        return _dots_count(self.written)

    def _is_same(self, other: str) -> bool:
        if self._dots_count or _dots_count(other):
            return regex.sub(r"[^\w.]", "", other) == regex.sub(r"[^\w.]", "", self.written)
        # Without a digit, "ann_lee" and "annlee" are two users.
        return other == self.written or bool(regex.search("[0-9]", self.written))

    def _as_phone(self, match: regex.Match[str]) -> Hold:
        ours, theirs = _dialled(self.written), _dialled(match[0])
        (short, short_is_abroad), (long, long_is_abroad) = sorted((ours, theirs), key=lambda n: len(n[0]))
        if not long.endswith(short) or len(short) < 4 or _dots_count(match[0]):
            return Hold.ABSENT
        extra = len(long) - len(short)
        if len(short) >= SHORTEST_PHONE:
            if (extra <= 3 and long_is_abroad and not short_is_abroad) or (not extra and long_is_abroad):
                return Hold.CERTAIN
            return Hold.ABSENT if short_is_abroad else Hold.DOUBTFUL
        # Cards and phones are often given by their last digits.
        lead = match.string[max(match.start() - 24, 0) : match.start()]
        return Hold.DOUBTFUL if regex.search(r"\bend(s|ing)\b|\blast\b|[*•…x]{2}", lead) else Hold.ABSENT


Identifier = Email | Date | Code


def split(text: str) -> Iterator[tuple[str, Identifier | None]]:
    """The text in order, in pieces: each identifier with what finds it, and the words between them."""
    done = 0
    for match in _ANY.finditer(text):
        if identifier := _identifier(match):
            yield text[done : match.start()], None
            yield match[0], identifier
            done = match.end()
    yield text[done:], None


def _identifier(match: regex.Match[str]) -> Identifier | None:
    folded = words.fold(match[0])
    if match["email"]:
        return Email(folded)
    if match["date"]:
        return Date(_readings(match))
    is_long = len(regex.findall(r"[a-z0-9]", folded)) >= SHORTEST_CODE
    return Code(folded) if is_long and regex.search(r"[0-9_]|\w\w\.\w\w", folded) else None


def _readings(match: regex.Match[str]) -> frozenset[tuple[int, int, int]]:
    """The days that a written date can mean: "03/04/2020" means two."""
    name = match["month"].lower()
    month = int(name) if name.isdigit() else _MONTHS.index(name[:3]) + 1
    year, day = int(match["year"]), int(match["day"])
    orders = [(month, day), (day, month)] if match["either"] is not None else [(month, day)]
    return frozenset((year, *order) for order in orders if order[0] <= 12)


def _mailbox(address: str) -> tuple[str, str]:
    local, _, host = address.rpartition("@")
    return local.partition("+")[0].replace(".", ""), host


def _dots_count(written: str) -> bool:
    """Whether this is an amount, a version or an IP address, which moving a dot would change."""
    return bool(regex.fullmatch(r"[0-9,]+\.[0-9]{1,2}|v?[0-9]{1,3}(\.[0-9]{1,3}){3}", written))


def _dialled(written: str) -> tuple[str, bool]:
    """A phone number's digits without the prefixes that only dial it, and whether it has a country code."""
    digits = (
        regex.sub(r"\(0\)|[^0-9]", "", written) if written[0] == "+" else regex.sub("[^0-9]", "", written)
    )
    return digits.lstrip("0") if len(digits) > 4 else digits, written.startswith(("+", "00"))
