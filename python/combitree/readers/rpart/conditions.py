"""The splits of rpart's printout: `x< 2.5` beside `x>=2.5`, or `x=a,b` beside `x=c`."""

import math
import re
from dataclasses import dataclass

from combitree.readers.refusals import FileFault, excerpt
from combitree.readers.rpart.lines import NUMBER, Node

_COMPARISON = re.compile(rf"(<|>=)\s*+({NUMBER}|-?Inf)$", re.ASCII)


@dataclass(frozen=True, slots=True)
class Condition:
    """`children` are left and right. A numeric split has a threshold, and any other has `sides`."""

    name: str
    children: list[Node]
    threshold: float | None = None
    sides: tuple[list[str], ...] = ()


def condition_of(parent: Node) -> Condition:
    texts = [child.fields.split for child in parent.children]
    found = _comparison(parent.children, texts) or _grouping(parent.children, texts)
    if found is None:
        raise FileFault(
            parent.children[0].line,
            f"{excerpt(texts[0])} and {excerpt(texts[1])} are not the two sides of a split as "
            "rpart prints it",
        )
    return found


def _comparison(children: list[Node], texts: list[str]) -> Condition | None:
    first, second = map(_COMPARISON.search, texts)
    if not (first and second and first[1] != second[1] and first[2] == second[2]):
        return None
    name = texts[0][: first.start()].rstrip()
    # `age=< 30` beside `age=>=30` is a split on categories.
    if not name or name != texts[1][: second.start()].rstrip() or name.endswith("="):
        return None
    below = math.nextafter(float(first[2]), -math.inf)
    return Condition(name, children if first[1] == "<" else children[::-1], below)


def _grouping(children: list[Node], texts: list[str]) -> Condition | None:
    name, *rest = _outside_brackets(texts[0], "=")
    if not (name and rest and texts[1].startswith(name + "=")) or name.endswith((">", "<")):
        return None
    sides = [_levels(text[len(name) + 1 :]) for text in texts]
    if len({*sides[0], *sides[1]}) < len(sides[0]) + len(sides[1]):
        raise FileFault(
            children[0].line,
            f"the levels of {excerpt(name)} cannot be told apart, as when they hold commas; "
            "rename them in R, or export the tree as PMML",
        )
    if min(sides[1]) < min(sides[0]):
        return Condition(name, children[::-1], sides=(sides[1], sides[0]))
    return Condition(name, children, sides=(sides[0], sides[1]))


def _levels(text: str) -> list[str]:
    """R joins levels by a bare comma. That in `(20,30]` or in `Paris, TX` is part of a level."""
    levels: list[list[str]] = []
    for piece in _outside_brackets(text, ","):
        if piece.startswith(" ") and not text.startswith(" "):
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
