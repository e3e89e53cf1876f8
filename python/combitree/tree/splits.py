"""A core tree's splits in the user's words, for printouts and plots."""

import math

from combitree import _core
from combitree.data.schema import Schema
from combitree.data.times import time_text
from combitree.tree.nodes import Nodes, Way


def number_text(number: float) -> str:
    """Six digits, and more where the whole part needs them."""
    return f"{number:.1f}".removesuffix(".0") if 1e5 <= abs(number) < 1e15 else f"{number:.6g}"


class Splits:
    def __init__(self, structure: _core.Tree, schema: Schema, imported: bool = True) -> None:
        self.imported = imported  # If so, a threshold may stand for the source's "<".
        self.nodes, self.schema = Nodes.of(structure), schema
        self.sets = {node: (left, right) for node, left, right in self.nodes.sets}
        self._open = {  # The splits that send every other category to one side.
            node: (rest, stay + refuse)
            for node, rank, stay, refuse, rest in self.nodes.unlisted
            if rank == 0 and rest in (Way.LEFT, Way.RIGHT)
        }

    def name(self, node: int) -> str:
        return self.schema.names[int(self.nodes.feature[node])]

    def test(self, node: int, side: Way, most: int | None = None) -> str:
        """What the feature must be to go to `side`, such as "<= 2.5" or "in {a, b}".

        Labels beyond the first `most` are only counted.
        """
        if node in self.sets:
            labels = self.schema.categories[int(self.nodes.feature[node])]
            word, codes = "in", self.sets[node][side]
            if node in self._open and self._open[node][0] == side:
                word, codes = "not in", sorted(self.sets[node][1 - side] + self._open[node][1])
            listed = ", ".join(labels[code] for code in codes[:most])
            if most is not None and len(codes) > most:
                listed += f" and {len(codes) - most:,} more"
            return f"{word} {{{listed}}}"
        threshold = float(self.nodes.threshold[node])
        # Readers store x < t as x <= the double before t, and float32(x) <= 0 as x <= 2^-150.
        after = math.nextafter(threshold, math.inf) + 0.0
        is_number = self.schema.time_kind(int(self.nodes.feature[node])) is None
        if (
            self.imported
            and is_number
            and threshold != 0
            and float(f"{after:.9g}") == after != math.inf
        ):
            return f"{('<', '>=')[side]} {number_text(after)}"
        return f"{('<=', '>')[side]} {self.threshold_text(node)}"

    def condition(
        self, node: int, side: Way, missing: bool = False, most: int | None = None
    ) -> str:
        """The rule for one side. With `missing`, it also says if missing values go this way."""
        name, takes_missing = self.name(node), bool(self.nodes.fallback[node] == side)
        # A learnt set has only the categories that reached it, so "present" would say too much.
        listed = node in self.sets and side == Way.LEFT and not self.imported
        if self.parts_missing_from_present(node) and not listed:
            return f"{name} is {'missing' if takes_missing else 'present'}"
        return f"{name} {self.test(node, side, most)}" + (
            " or missing" * (missing and takes_missing)
        )

    def threshold_text(self, node: int) -> str:
        threshold = float(self.nodes.threshold[node])
        if kind := self.schema.time_kind(int(self.nodes.feature[node])):
            return time_text(threshold, kind)
        return number_text(0 if threshold == 2.0**-150 else threshold)

    def parts_missing_from_present(self, node: int) -> bool:
        if self.nodes.fallback[node] != Way.RIGHT:
            return False
        if node in self.sets:
            others_right = node in self._open and self._open[node][0] == Way.RIGHT
            return not (self.sets[node][Way.RIGHT] or others_right)
        return bool(self.nodes.threshold[node] == float("inf"))
