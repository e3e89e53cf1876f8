"""Which of a Node's children a row takes, worked out for every value of every field.

run      siblings, next to each other, that test the same fields in the same order; or one part of
         a predicate across fields.
cell     the values of a column that no test of a run tells apart: one category, or the numbers up
         to a cut and above the cut before. The cut stands for them.
outcome  where a row goes: to a child, on to the next run, or nowhere (it stays or is refused).
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from combitree.readers.pmml.elements import Element
from combitree.readers.pmml.fields import OTHER, Field, InvalidValue
from combitree.readers.pmml.joints import first_open, given, possible, size_of
from combitree.readers.pmml.nodes import Node
from combitree.readers.pmml.predicates import CONSTANTS, Joint, Predicate, Threshold, Truth
from combitree.tree.nodes import Way


class Later(NamedTuple):
    """The siblings from `start` on. `rest` is what is left of the first one's predicate."""

    start: int
    rest: Predicate | Joint | None = None


Outcome = Node | Later | Way
# A column, a cut, and the outcomes up to the cut, above it, and where the column is missing.
Halves = tuple[Field, float, Outcome, Outcome, Outcome]


@dataclass(slots=True)
class Run:
    """For each field in turn, each cell's outcome. `missing` is for a row that lacks them all."""

    cells: list[tuple[Field, dict[Any, Outcome]]]
    missing: Outcome


class Budget:
    """Keeps time and memory in proportion to the file, whatever its splits expand to."""

    def __init__(self, file_bytes: int) -> None:
        self._left = 3_000_000 + 16 * file_bytes

    def spend(self, steps: int, element: Element) -> None:
        self._left -= steps
        if self._left < 0:
            raise element.fault(
                "takes the file past the limit on what its splits may expand to as binary ones; "
                "export the tree with binary splits"
            )


class Strategies:
    """A TreeModel's rules for rows that its predicates do not settle."""

    def __init__(self, model: Element, budget: Budget) -> None:
        self._budget = budget
        # The last two blend several leaves, which one tree cannot. Such a row gets no answer.
        self._if_unknown = model.choice(
            "missingValueStrategy",
            *("none", "lastPrediction", "nullPrediction", "defaultChild"),
            *("weightedConfidence", "aggregateNodes"),
        )
        how = model.choice("noTrueChildStrategy", "returnNullPrediction", "returnLastPrediction")
        self._stays = how == "returnLastPrediction"

    def halves(self, parent: Node, start: int) -> Halves | None:
        """What `run` would find, if it is one threshold, as nearly all are."""
        children = parent.children
        first, end = children[start], start + 1
        if (test := _threshold_of(first.predicate)) is None:
            return None
        truths = [(first, first.predicate.otherwise)]  # type: ignore[union-attr]
        other: Outcome | None = None
        if end < len(children):
            following = children[end].predicate
            if following is CONSTANTS[True]:
                if end + 1 < len(children):
                    return None
                other = children[end]
            elif (second := _threshold_of(following)) is None:
                return None
            elif second.field is test.field:
                if second.cut != test.cut or second.lower == test.lower or end + 1 < len(children):
                    return None
                other = children[end]
            if other is not None:
                truths.append((children[end], following.otherwise))  # type: ignore[union-attr]
                end += 1
        beyond, unknown = self._beyond(parent, end), self._unknown(parent)
        other, missing = beyond if other is None else other, beyond
        for child, truth in truths:
            if truth or (truth is None and unknown is not None):
                missing = child if truth or unknown is None else unknown
                break
        if test.lower:
            return test.field, test.cut, first, other, missing
        return test.field, test.cut, other, first, missing

    def run(self, parent: Node, later: Later) -> Run:
        """The longest run from there."""
        opening = later.rest or parent.children[later.start].predicate
        if later.rest or isinstance(opening, Joint):
            return self._part_of_joint(parent, later.start, opening)
        siblings: list[tuple[Node, Predicate]] = []
        fields: list[Field] = []
        for index in range(later.start, len(parent.children)):
            if isinstance(predicate := parent.children[index].predicate, Joint):
                break
            own = [test.field for test in predicate.tests]
            if own[: len(fields)] != fields[: len(own)]:
                break
            siblings.append((parent.children[index], predicate))
            fields += own[len(fields) :]
        beyond, unknown = self._beyond(parent, later.start + len(siblings)), self._unknown(parent)

        def outcome(rank: int, cell: Any) -> Outcome:
            for child, predicate in siblings:
                if truth := predicate.truth(rank, cell):
                    return child
                if truth is None and unknown is not None:
                    return unknown
            return beyond

        return self._tabulated(parent, fields, [predicate for _, predicate in siblings], outcome)

    def _part_of_joint(self, parent: Node, start: int, joint: Predicate | Joint) -> Run:
        self._budget.spend(3 * size_of(joint), parent.element)
        beyond, unknown = self._beyond(parent, start + 1), self._unknown(parent)
        ends: dict[Truth, Outcome] = {True: parent.children[start], False: beyond}
        ends[None] = beyond if unknown is None else unknown
        part = first_open(joint) or CONSTANTS[None]

        def after(truth: Truth) -> Outcome:
            rest = given(joint, part, truth)
            reached = {ends[each] for each in possible(rest)}
            return reached.pop() if len(reached) == 1 else Later(start, rest)

        outcomes = {truth: after(truth) for truth in ends}
        if unknown is None and isinstance(joint, Joint) and joint.how == "or":
            outcomes[None] = outcomes[False]  # Only whether it is true matters.
        fields = [test.field for test in part.tests]
        return self._tabulated(parent, fields, [part], lambda *row: outcomes[part.truth(*row)])

    def _tabulated(
        self,
        parent: Node,
        fields: list[Field],
        predicates: Sequence[Predicate],
        outcome: Callable[[int, Any], Outcome],
    ) -> Run:
        cells = []
        for rank, field in enumerate(fields):
            tests = [test for each in predicates for test in each.tests[rank : rank + 1]]
            values = _cells_of(field, {cut for test in tests for cut in test.cuts})
            steps = len(predicates) + sum(test.size - 1 for test in tests)
            self._budget.spend(len(values) * steps, parent.element)
            outcomes: dict[Any, Outcome] = {}
            for cell in values:
                try:
                    outcomes[cell] = outcome(rank, cell)
                except InvalidValue:
                    outcomes[cell] = Way.REFUSE
            cells.append((field, outcomes))
        return Run(cells, outcome(len(fields), None))

    def _beyond(self, parent: Node, end: int) -> Outcome:
        """The outcome if no child before `end` takes the row."""
        return Later(end) if end < len(parent.children) else _halt(parent, self._stays)

    def _unknown(self, parent: Node) -> Outcome | None:
        """The outcome of an UNKNOWN predicate, or None if that only counts as false."""
        if self._if_unknown == "none":
            return None
        if self._if_unknown != "defaultChild" or "defaultChild" not in parent.element.attributes:
            return _halt(parent, self._if_unknown == "lastPrediction")
        self._budget.spend(len(parent.children), parent.element)
        for child in parent.children:
            if child.element.get("id") == parent.element["defaultChild"]:
                return child
        raise parent.element.fault("has a defaultChild that is not the id of one of its children")


def _threshold_of(predicate: Predicate | Joint) -> Threshold | None:
    if type(predicate) is Predicate and len(tests := predicate.tests) == 1:
        return test if type(test := tests[0]) is Threshold else None
    return None


def _halt(parent: Node, stays: bool) -> Way:
    return Way.STAY if stays and parent.score is not None else Way.REFUSE


def _cells_of(field: Field, cuts: set[float]) -> list[Any]:
    column = field.column
    if column.categorical:
        admits_others = not column.declared or field.invalid in ("asIs", "asValue")
        return [*column.codes, *[OTHER] * admits_others]
    return sorted(cuts | {math.inf})
