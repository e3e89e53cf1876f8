"""Which of a Node's children a row takes, worked out for every value of every field.

run      siblings, next to each other, that test the same fields in the same order.
cell     the values of a field that no test of a run tells apart: one category, or the numbers up
         to a cut and above the cut before. The cut stands for them.
outcome  where a row goes: to a child, on to the next run, or nowhere (it stays or is refused).
"""

import math
from dataclasses import dataclass
from typing import Any

from combitree.readers.pmml.elements import Element
from combitree.readers.pmml.fields import Field
from combitree.readers.pmml.nodes import Node
from combitree.tree.nodes import Way


@dataclass(frozen=True, slots=True)
class Later:
    """The siblings from `start` on."""

    start: int


Outcome = Node | Later | Way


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
        self._if_unknown = model.choice(
            "missingValueStrategy", "none", "lastPrediction", "nullPrediction", "defaultChild"
        )
        self._if_no_child = model.choice(
            "noTrueChildStrategy", "returnNullPrediction", "returnLastPrediction"
        )

    def run(self, parent: Node, start: int) -> Run:
        """The longest run from the child at `start`."""
        siblings: list[Node] = []
        fields: list[Field] = []
        for index in range(start, len(parent.children)):
            own = [test.field for test in parent.children[index].predicate.tests]
            if own[: len(fields)] != fields[: len(own)]:
                break
            siblings.append(parent.children[index])
            fields += own[len(fields) :]

        end = start + len(siblings)
        stays = self._if_no_child == "returnLastPrediction"
        beyond = Later(end) if end < len(parent.children) else _halt(parent, stays)
        unknown = self._unknown(parent)

        def outcome(rank: int, cell: Any) -> Outcome:
            for child in siblings:
                tests = child.predicate.tests
                truth = tests[rank].holds(cell) if rank < len(tests) else child.predicate.otherwise
                if truth:
                    return child
                if truth is None and unknown is not None:
                    return unknown
            return beyond

        cells = []
        for rank, field in enumerate(fields):
            tests = [t for child in siblings for t in child.predicate.tests[rank : rank + 1]]
            values = _cells_of(field, {cut for test in tests for cut in test.cuts})
            steps = len(siblings) + sum(test.size - 1 for test in tests)
            self._budget.spend(len(values) * steps, parent.element)
            cells.append((field, {cell: outcome(rank, cell) for cell in values}))
        return Run(cells, outcome(len(fields), None))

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


def _halt(parent: Node, stays: bool) -> Way:
    return Way.STAY if stays and parent.score is not None else Way.REFUSE


def _cells_of(field: Field, cuts: set[float]) -> list[Any]:
    column = field.column
    if column.categorical:
        admits_others = not column.declared or field.invalid == "asIs"
        return [*column.codes, *[None] * admits_others]
    return sorted(cuts | {math.inf})
