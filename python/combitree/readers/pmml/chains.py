"""A run of siblings as a chain of binary splits. Each sends one outcome left and the rest right."""

import math
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from combitree.readers.draft import Rule
from combitree.readers.pmml.elements import Element
from combitree.readers.pmml.fields import Column, Field
from combitree.readers.pmml.siblings import Outcome, Run
from combitree.tree.nodes import Way


@dataclass(slots=True)
class Chain:
    """Split i sends rows to ends[i], and the last split's right side is the last end.

    An end that is Way.STAY is a leaf with the parent's prediction.
    """

    splits: list[tuple[list[Rule], Way]]
    ends: list[Outcome]


class _Ranges:
    """The outcomes of a numeric field that the chain has yet to split off, in ascending order."""

    def __init__(self, field: Field, cells: dict[Any, Outcome], feature: int) -> None:
        self.name, self._feature = field.column.element["name"], feature
        spans, low, whole = [], -math.inf, field.column.data_type == "integer"
        for top, outcome in cells.items():
            # No integer lies between the children x <= 3 and x >= 4, so that is not a gap.
            empty = top == -math.inf or (whole and top < math.inf and math.floor(top) <= low)
            if not (empty and isinstance(outcome, Way)):
                spans.append((top, outcome))
            low = top
        self._spans = [list(same)[-1] for _, same in groupby(spans, lambda span: span[1])]

    def outcomes(self) -> list[Outcome]:
        return [outcome for _, outcome in self._spans]

    def split_off(self, outcome: Outcome, later: list[Outcome]) -> Rule:
        spans = self._spans
        if spans and spans[0][1] == outcome:
            top, _ = spans.pop(0)
            return Rule(self._feature, top if spans else math.inf)
        if spans and spans[-1][1] == outcome:
            spans.pop()
            return Rule(self._feature, spans[-1][0], reversed=True)
        return Rule(self._feature, math.inf, reversed=True)


class _Groups:
    """The same for a categorical field, in the order of each outcome's first category."""

    def __init__(self, field: Field, cells: dict[Any, Outcome], feature: int) -> None:
        self.name, self._feature = field.column.element["name"], feature
        self._groups: dict[Outcome, list[int]] = {}
        for label, outcome in cells.items():
            group = self._groups.setdefault(outcome, [])
            if label is not None:
                group.append(field.column.codes[label])
        self._rest = cells.get(None, None if field.invalid == "asMissing" else Way.REFUSE)

    def outcomes(self) -> list[Outcome]:
        return [outcome for outcome in self._groups if not isinstance(outcome, Way)]

    def split_off(self, outcome: Outcome, later: list[Outcome]) -> Rule:
        rule = Rule(self._feature, left=self._groups.pop(outcome, []))
        if Way.STAY not in later:
            rule.stay = self._groups.pop(Way.STAY, [])
        rule.refuse = self._groups.pop(Way.REFUSE, [])
        rule.right = sorted(code for codes in self._groups.values() for code in codes)
        rule.rest = None if self._rest is None else _way(self._rest, outcome, later)
        return rule


def chain_of(run: Run, features: dict[Column, int], parent: Element) -> Chain:
    sides = [
        (_Groups if field.column.categorical else _Ranges)(field, cells, features[field.column])
        for field, cells in run.cells
    ]
    ends = _ends(run, sides)
    if Way.REFUSE in ends:
        what = f"some values of {sides[0].name!r} or of a surrogate" if sides else "any row"
        raise parent.fault(
            f"gives no prediction for {what}, which is not supported; its children must cover "
            "every number"
        )
    splits = []
    for index, outcome in enumerate(ends[:-1]):
        later = ends[index + 1 :]
        rules = [side.split_off(outcome, later) for side in sides]
        splits.append((rules, _way(run.missing, outcome, later)))
    for side in sides:
        if any(outcome != ends[-1] for outcome in side.outcomes()):
            raise parent.fault(
                f"has a multiway split whose surrogate {side.name!r} puts the children in another "
                "order, which is not supported; export the tree with binary splits"
            )
    return Chain(splits, ends)


def _ends(run: Run, sides: list[_Ranges | _Groups]) -> list[Outcome]:
    """An outcome that the first field reaches in several ranges is an end for each."""
    if not sides:
        return [run.missing]
    ends = sides[0].outcomes()
    others = [outcome for side in sides[1:] for outcome in side.outcomes()]
    if not isinstance(run.missing, Way):
        others.append(run.missing)
    known = set(ends)
    ends += [outcome for outcome in dict.fromkeys(others) if outcome not in known]
    if len(ends) < 2:  # A split has two sides, even where one of them only halts.
        ends = [*ends, Way.STAY, Way.STAY][:2]
    return ends


def _way(wanted: Outcome, left: Outcome, later: list[Outcome]) -> Way:
    if wanted == left:
        return Way.LEFT
    if wanted in later:
        return Way.RIGHT
    return wanted if isinstance(wanted, Way) else Way.REFUSE  # It left the chain earlier.
