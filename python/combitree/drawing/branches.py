"""A tree's branches: the root on the left, and each leaf on a row of its own.

A branch's rule lies between its parent's fork and its own, within the rows of its own subtree, so
no two rules can meet.
"""

import heapq
import textwrap
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Protocol

from combitree.drawing.sketch import LINE, SMALL, Sketch
from combitree.drawing.style import FAINT, INK, MUTED, STRIPE, typeset, wrapped
from combitree.tree.nodes import Way
from combitree.tree.splits import Splits

MOST_LEAVES = 64
_ONE_LINE = 18  # A longer rule has its feature above the branch and its test below.
_WIDTH, _TEST_LINES, _MOST_LABELS = 24, 4, 32
_PAD = 5.0
_BADGE = 30.0


class Support(Protocol):
    @property
    def node(self) -> int: ...
    @property
    def share(self) -> float: ...
    @property
    def is_minority(self) -> bool: ...


@dataclass
class _Branch:
    node: int
    above: list[str]
    below: list[str]
    children: list["_Branch"] = field(default_factory=list)
    start: float = 0
    end: float = 0
    y: float = 0
    up: float = 0  # How far it and its subtree reach from y.
    down: float = 0


class Branches:
    """forks: the splits that are drawn.
    tips: the nodes that end a branch, from top to bottom.
    hidden: the number of leaves under each tip that is not a leaf itself.
    """

    def __init__(
        self,
        splits: Splits,
        max_depth: int | None,
        with_gaps: Collection[int] = (),
        support: Mapping[int, Support] | None = None,
    ) -> None:
        self._support = support or {}
        shown = self.forks = _splits_to_show(splits, max_depth)
        branches, self.tips = {0: _Branch(0, [], [])}, []
        self.hidden: dict[int, int] = {}
        for node, _, parent, side in splits.nodes.walk():
            if parent in shown:
                missing = splits.nodes.feature[parent] in with_gaps
                branches[node] = _Branch(node, *_rule(splits, parent, side, missing))
                branches[parent].children.append(branches[node])
            if node in branches and node not in shown:
                self.tips.append(node)
            elif node not in branches and splits.nodes.is_leaf(node):
                self.hidden[self.tips[-1]] = self.hidden.get(self.tips[-1], 0) + 1
        self._branches = list(branches.values())  # Parents come before their children.

    def draw(self, sketch: Sketch, top: float, row_height: float) -> tuple[float, list[float]]:
        """Return where the branches end, and each tip's y."""
        self._place(sketch, top, row_height)
        right = max(branch.end for branch in self._branches)
        for branch in self._branches:
            x = branch.start + _PAD
            sketch.text(x, branch.y - 1 - len(branch.above) * LINE / 2, *branch.above)
            sketch.text(x, branch.y + 1.5 + len(branch.below) * LINE / 2, *branch.below)
            if branch.children:
                self._fork(sketch, branch)
            elif branch.end < right:
                sketch.line((branch.end, branch.y), (right, branch.y), colour=FAINT, width=0.6)
        return right, [branch.y for branch in self._branches if not branch.children]

    def _place(self, sketch: Sketch, top: float, row_height: float) -> None:
        for branch in reversed(self._branches):
            branch.up = max(len(branch.above) * LINE + 5, row_height / 2)
            branch.down = max(len(branch.below) * LINE + 5, row_height / 2)
            if branch.children:
                first, second = branch.children
                half = (first.down + second.up) / 2
                branch.up = max(branch.up, half + first.up)
                branch.down = max(branch.down, half + second.down)
        root = self._branches[0]
        root.y, root.end = top + root.up, self._badge(root)
        for branch in self._branches:
            if not branch.children:
                continue
            first, second = branch.children
            half = (first.down + second.up) / 2
            first.y, second.y = branch.y - half, branch.y + half
            for child in branch.children:
                rule = sketch.width(*child.above, *child.below) + 2 * _PAD
                child.start, child.end = branch.end, branch.end + rule + self._badge(child)
        sketch.bottom = max(sketch.bottom, root.y + root.down)

    def _badge(self, branch: _Branch) -> float:
        """The room before a fork for its support."""
        return _BADGE if branch.children and branch.node in self._support else 0

    def _fork(self, sketch: Sketch, branch: _Branch) -> None:
        support = self._support.get(branch.node)
        minority = support is not None and support.is_minority
        for child in branch.children:
            corner, end = (branch.end, child.y), (child.end - self._badge(child), child.y)
            sketch.line((branch.end, branch.y), corner, end, style="--" if minority else "-")
        if support is not None:
            fill, ink = (STRIPE, INK) if minority else (MUTED, "white")
            sketch.box(branch.end - _BADGE, branch.y, _BADGE, LINE, fill)
            share = f"{support.share:.0%}"
            middle = branch.end - _BADGE / 2
            sketch.text(middle, branch.y, share, align="center", size=SMALL, colour=ink)


def _splits_to_show(splits: Splits, max_depth: int | None) -> set[int]:
    """Where the tree is too large, those that part the most rows, or else the highest."""
    shown: set[int] = set()
    pending = [(0.0, 0, 0)]
    while pending and len(shown) + 1 < MOST_LEAVES:
        _, depth, node = heapq.heappop(pending)
        if not splits.nodes.is_leaf(node) and depth != max_depth:
            shown.add(node)
            for child in splits.nodes.children(node):
                heapq.heappush(pending, (-splits.nodes.count[child], depth + 1, child))
    return shown


def _rule(splits: Splits, node: int, side: Way, missing: bool) -> tuple[list[str], list[str]]:
    name = splits.name(node)

    def test(way: Way, labels: int = _MOST_LABELS) -> str:
        return typeset(splits.condition(node, way, missing, labels).removeprefix(name)).strip()

    longest = max(len(test(way)) for way in (Way.LEFT, Way.RIGHT))
    if len(name) + 1 + longest <= _ONE_LINE:  # Both sides take the same form.
        return wrapped(f"{name} {test(side)}", _ONE_LINE, 1), []
    # Labels are left out whole and counted, since a cut through the list would read as a label.
    tests = (test(side, labels) for labels in range(_MOST_LABELS, 1, -1))
    fitting = (text for text in tests if len(textwrap.wrap(text, _WIDTH)) <= _TEST_LINES)
    return wrapped(name, _WIDTH, 2), wrapped(next(fitting, test(side, 1)), _WIDTH, _TEST_LINES)
