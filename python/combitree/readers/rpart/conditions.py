"""The splits of rpart's printout: `x< 2.5` beside `x>=2.5`, or `x=a,b` beside `x=c`."""

import math
import re
import unicodedata
from dataclasses import dataclass
from itertools import pairwise

NUMBER = r"[-+]?(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?"
_COMPARISON = re.compile(rf"(<|>=)\s*+({NUMBER}|-?Inf)$", re.ASCII)
_LEADING_DIGITS = re.compile(r"(?<![\d.])\d{1,3}$", re.ASCII)
_THREE_DIGITS = re.compile(r"\d{3}(?!\d)", re.ASCII)
_RANGE = re.compile(r"(\d{3})\D+(\d{1,3})", re.ASCII)


@dataclass(frozen=True, slots=True)
class Condition:
    """A numeric split has a threshold, and any other has the levels of its two `sides`.

    swapped: the child printed first is the right one.
    """

    name: str
    swapped: bool
    threshold: float | None = None
    sides: tuple[list[str], ...] = ()


def condition_of(first: str, second: str) -> Condition | None:
    """None if the texts are not the two sides of one split."""
    return _comparison(first, second) or _grouping(first, second)


def _comparison(*texts: str) -> Condition | None:
    first, second = map(_COMPARISON.search, texts)
    if not (first and second and first[1] != second[1] and first[2] == second[2]):
        return None
    name = texts[0][: first.start()].rstrip()
    # `age=< 30` beside `age=>=30` is a split on categories.
    if not name or name != texts[1][: second.start()].rstrip() or name.endswith("="):
        return None
    return Condition(name, first[1] == ">=", math.nextafter(float(first[2]), -math.inf))


def _grouping(*texts: str) -> Condition | None:
    name, *rest = _outside_brackets(texts[0], "=")
    if not (name and rest and texts[1].startswith(name + "=")) or name.endswith((">", "<")):
        return None
    lists = [text[len(name) + 1 :] for text in texts]
    thousands = any(map(_has_thousands, lists))
    first, second = (_levels(text, thousands) for text in lists)
    swapped = min(second) < min(first)
    return Condition(name, swapped, sides=(second, first) if swapped else (first, second))


def _has_thousands(text: str) -> bool:
    """Whether a comma must be inside a number, since `100,200` may as well be two levels."""
    pieces = _outside_brackets(text, ",")
    for before, after in pairwise(pieces):
        if (lead := _LEADING_DIGITS.search(before)) and _THREE_DIGITS.match(after):
            sign = before[: lead.start()].rstrip()[-1:]
            priced = bool(sign) and unicodedata.category(sign) == "Sc"
            span = _RANGE.fullmatch(after)
            if priced or after.startswith("000") or (span and int(span[1]) > int(span[2])):
                return True
    return False


def _levels(text: str, thousands: bool) -> list[str]:
    """R joins levels by a bare comma. That in `(20,30]` or in `Paris, TX` is part of a level, and
    so is that in `$10,000` if the levels have `thousands`."""
    levels: list[list[str]] = []
    for piece in _outside_brackets(text, ","):
        in_number = thousands and levels and _LEADING_DIGITS.search(levels[-1][-1])
        spaced = piece.startswith(" ") and not text.startswith(" ")
        if spaced or (in_number and _THREE_DIGITS.match(piece)):
            levels[-1].append(piece)
        else:
            levels.append([piece])
    return [",".join(pieces) for pieces in levels]


def _outside_brackets(text: str, separator: str) -> list[str]:
    pieces, start, depth = [], 0, 0
    for mark in re.finditer(rf"[][(){separator}]", text):
        if mark[0] != separator:
            depth = max(0, depth + (1 if mark[0] in "([" else -1))
        elif depth == 0:
            pieces.append(text[start : mark.start()])
            start = mark.end()
    return [*pieces, text[start:]]
