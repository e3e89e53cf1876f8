"""A run of siblings as a chain of binary splits. Each sends one outcome left and the rest right."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from combitree.readers.pmml.elements import Element
from combitree.readers.pmml.fields import OTHER, Column, Field
from combitree.readers.pmml.reach import Reach
from combitree.readers.pmml.siblings import Halves, Later, Outcome, Run
from combitree.readers.tree_builder import Cut, Grouping, Rule
from combitree.tree.nodes import Way


@dataclass(slots=True)
class Chain:
    """Split i sends rows to ends[i], and the last split's right side is the last end.

    An end that is Way.STAY is a leaf with the parent's prediction, and Way.REFUSE one with none.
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
            return Cut(self._feature, top if spans else math.inf)
        if spans and spans[-1][1] == outcome:
            spans.pop()
            return Cut(self._feature, spans[-1][0], reversed=True)
        return Cut(self._feature, math.inf, reversed=True)


class _Groups:
    """The same for a categorical field, in the order of each outcome's first category."""

    def __init__(self, field: Field, cells: dict[Any, Outcome], feature: int) -> None:
        self.name, self._feature = field.column.element["name"], feature
        self._groups: dict[Outcome, list[int]] = {}
        for label, outcome in cells.items():
            group = self._groups.setdefault(outcome, [])
            if label is not OTHER:
                group.append(field.column.codes[label])
        self._rest = cells.get(OTHER, None if field.invalid == "asMissing" else Way.REFUSE)

    def outcomes(self) -> list[Outcome]:
        return [outcome for outcome in self._groups if not isinstance(outcome, Way)]

    def split_off(self, outcome: Outcome, later: list[Outcome]) -> Rule:
        rule = Grouping(self._feature, left=self._groups.pop(outcome, []))
        if Way.STAY not in later:
            rule.stay = self._groups.pop(Way.STAY, [])
        if Way.REFUSE not in later:
            rule.refuse = self._groups.pop(Way.REFUSE, [])
        rule.right = sorted(code for codes in self._groups.values() for code in codes)
        rule.rest = None if self._rest is None else _way(self._rest, outcome, later)
        return rule


def chain_of_halves(halves: Halves, features: dict[Column, int]) -> Chain | None:
    """What `chain_of` would give, if that is plainly one split."""
    field, cut, low, high, missing = halves
    if low is Way.REFUSE or high is Way.REFUSE or not -math.inf < cut < math.inf:
        return None
    way = Way.LEFT if missing is low else Way.RIGHT if missing is high else missing
    if not isinstance(way, Way):
        return None
    return Chain([([Cut(features[field.column], cut)], way)], [low, high])


def chain_of(
    run: Run, features: dict[Column, int], parent: Element, reach: Callable[[int], Reach]
) -> Chain:
    """`reach` tells what cells of a feature can come this far."""
    if len(run.cells) == 1 and _has_loose_ends(run):
        run = _reachable(run, reach(features[run.cells[0][0].column]))
    sides = [
        (_Groups if field.column.categorical else _Ranges)(field, cells, features[field.column])
        for field, cells in run.cells
    ]
    scored = "score" in parent.attributes or any(parent.all("ScoreDistribution"))
    ends = _ends(run, sides, Way.STAY if scored else Way.REFUSE)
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


def _has_loose_ends(run: Run) -> bool:
    """True if what can come this far may decide whether a leaf or a split is needed."""
    ((field, cells),) = run.cells
    outcomes = set(cells.values())
    if len(outcomes - {Way.REFUSE}) < 2 or (
        isinstance(run.missing, Later) and run.missing not in outcomes
    ):
        return True
    return Way.REFUSE in outcomes and not field.column.categorical


def _reachable(run: Run, reach: Reach) -> Run:
    """Without the gaps among the children that no row can fall in. Exporters leave many."""
    ((field, cells),) = run.cells
    if field.column.categorical:
        codes = field.column.codes
        live = {c for c in cells if (reach.others if c is OTHER else codes[c] not in reach.gone)}
        # Categories that are not declared are refused, or go as missing values do.
        undeclared = OTHER not in cells and reach.others
    else:
        spans = zip([-math.inf, *cells], cells, strict=False)
        live = {top for low, top in spans if max(low, reach.low) < min(top, reach.high)}
        undeclared = False
    reached = {cells[cell] for cell in live}
    takes_missing = reach.missing or (undeclared and field.invalid == "asMissing")
    reached |= {run.missing} if takes_missing else set()
    reached |= {Way.REFUSE} if undeclared and field.invalid != "asMissing" else set()
    if len(reached) == 1:
        return Run([], reached.pop())
    if not field.column.categorical and live:
        cells = {top: cells[top] for top in cells if top in live or cells[top] is not Way.REFUSE}
    return Run([(field, cells)], run.missing if takes_missing else Way.REFUSE)


def _ends(run: Run, sides: list[_Ranges | _Groups], halt: Way) -> list[Outcome]:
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
        ends = [*ends, halt, halt][:2]
    return ends


def _way(wanted: Outcome, left: Outcome, later: list[Outcome]) -> Way:
    if wanted == left:
        return Way.LEFT
    if wanted in later:
        return Way.RIGHT
    return wanted if isinstance(wanted, Way) else Way.REFUSE  # It left the chain earlier.
