"""A core tree's splits in the user's words, for printouts and plots."""

from collections.abc import Iterator
from enum import IntEnum

from combitree import _core
from combitree.data.schema import Schema


class Way(IntEnum):
    """What a split does with a row that it cannot place. Mirrors Way in cpp/core/tree/tree.hpp."""

    LEFT = 0
    RIGHT = 1
    STAY = 2
    REFUSE = 3


class Splits:
    def __init__(self, structure: _core.Tree, schema: Schema) -> None:
        self.state = structure.state()
        self.schema = schema
        self.sets = {node: (left, right) for node, left, right in self.state["sets"]}

    def is_leaf(self, node: int) -> bool:
        return bool(self.state["left"][node] < 0)

    def children(self, node: int) -> tuple[int, int]:
        return int(self.state["left"][node]), int(self.state["right"][node])

    def name(self, node: int) -> str:
        return self.schema.names[self.state["feature"][node]]

    def test(self, node: int, side: Way) -> str:
        """What the feature must be to go to `side`, such as "<= 2.5" or "in {a, b}"."""
        if node in self.sets:
            labels = self.schema.categories[int(self.state["feature"][node])]
            return "in {" + ", ".join(labels[code] for code in self.sets[node][side]) + "}"
        return f"{'<=' if side == Way.LEFT else '>'} {self.state['threshold'][node]:.6g}"

    def condition(self, node: int, side: Way, missing: bool = False) -> str:
        """The rule for one side. With `missing`, it also says if missing values go this way."""
        name, takes_missing = self.name(node), self.state["fallback"][node] == side
        if self.parts_missing_from_present(node):
            return f"{name} is {'missing' if takes_missing else 'present'}"
        return f"{name} {self.test(node, side)}" + (" or missing" * (missing and takes_missing))

    def walk(self) -> Iterator[tuple[int, int, int, Way]]:
        """Yield (node, depth, parent, side) depth first. The root has depth 0 and parent -1."""
        pending = [(0, 0, -1, Way.LEFT)]
        while pending:
            node, depth, _, _ = visit = pending.pop()
            yield visit
            if not self.is_leaf(node):
                left, right = self.children(node)
                pending += [(right, depth + 1, node, Way.RIGHT), (left, depth + 1, node, Way.LEFT)]

    def parts_missing_from_present(self, node: int) -> bool:
        if self.state["fallback"][node] != Way.RIGHT:
            return False
        if node in self.sets:
            return not self.sets[node][Way.RIGHT]
        return bool(self.state["threshold"][node] == float("inf"))
