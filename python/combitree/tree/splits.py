"""A tree's predicates in the user's words, for printouts, plots and tables of rules."""

from collections.abc import Collection
from functools import cache

from combitree import _core
from combitree.data.schema import Schema
from combitree.data.times import time_text
from combitree.tree.nodes import Nodes, Way
from combitree.tree.numbers import Bound, full_text, short_bound
from combitree.tree.predicates import Among, Interval, Predicate, Predicates


class Splits:
    """Missing values are mentioned for the features that had some in training, and on request."""

    def __init__(self, structure: _core.Tree, schema: Schema) -> None:
        self.nodes, self.schema = Nodes.of(structure), schema
        self.predicates = Predicates(self.nodes)
        self._rounded = {(feature, exact): short for feature, exact, short in schema.rounded}
        self._gaps = frozenset(schema.gaps)
        self._ends: dict[tuple[int, float], tuple[str, bool]] = {}

    def name(self, node: int) -> str:
        return self.schema.names[int(self.nodes.feature[node])]

    def condition(
        self, node: int, side: Way, missing: bool = False, most: int | None = None
    ) -> str:
        """The rule for one side of a split. Labels beyond the first `most` are only counted."""
        return " or ".join(self._choices(self.predicates.ways(node)[side], missing, most))

    def conditions(self, with_gaps: Collection[int] = ()) -> dict[int, list[str]]:
        """For each node where rows end, from left to right: a condition for each column."""

        @cache
        def text(cells: Predicate) -> str:
            first, *others = self._choices(cells, cells.feature in with_gaps)
            return f"({first} or {others[0]})" if others else first

        return {node: list(map(text, path)) for node, path in self.predicates.ends()}

    def rules(self, with_gaps: Collection[int] = ()) -> dict[int, str]:
        """The same, each as one text."""
        return {node: joined(each) for node, each in self.conditions(with_gaps).items()}

    def _end(self, feature: int, threshold: float) -> tuple[str, bool]:
        """A threshold's text, and whether it is a strict upper bound."""
        key = feature, threshold
        if key not in self._ends:
            short, kind = self._rounded.get(key), self.schema.time_kind(feature)
            if kind:
                self._ends[key] = time_text(threshold if short is None else short, kind), False
            else:
                number, strict = short_bound(threshold) if short is None else Bound(short)
                self._ends[key] = full_text(number), strict
        return self._ends[key]

    def _choices(self, cells: Predicate, missing: bool, most: int | None = None) -> list[str]:
        name = self.schema.names[cells.feature]
        if isinstance(cells, Interval):
            text = self._interval_text(name, cells) if cells.has_values else None
        else:
            text = self._among_text(name, cells, most)
        if text is None:
            return [f"{name} is missing" if cells.missing else f"{name} in {{}}"]
        mentioned = cells.missing and (missing or cells.feature in self._gaps)
        return (
            [text, "missing"]
            if mentioned or (cells.missing and text == f"{name} is present")
            else [text]
        )

    def _interval_text(self, name: str, cells: Interval) -> str:
        if cells.high is None:
            if cells.low is None:
                return f"{name} is present"
            low, strict = self._end(cells.feature, cells.low)
            return f"{name} {'>=' if strict else '>'} {low}"
        high, strict = self._end(cells.feature, cells.high)
        text = f"{name} {'<' if strict else '<='} {high}"
        if cells.low is None:
            return text
        low, strict = self._end(cells.feature, cells.low)
        return f"{low} {'<=' if strict else '<'} {text}"

    def _among_text(self, name: str, cells: Among, most: int | None) -> str | None:
        negated = cells.others and (cells.open or not cells.missing)
        codes = sorted(cells.barred if negated else cells.listed)
        if not codes:
            return f"{name} is present" if negated else None
        labels = self.schema.categories[cells.feature]
        listed = ", ".join(_listed(labels[code]) for code in codes[:most])
        if most is not None and len(codes) > most:
            listed += f" and {len(codes) - most:,} more"
        return f"{name} {'not in' if negated else 'in'} {{{listed}}}"


def joined(conditions: list[str]) -> str:
    return " and ".join(conditions) or "all rows"


def _listed(label: str) -> str:
    """In quotes where it could be read as several labels, or as none."""
    return f'"{label}"' if ", " in label or not label.strip() else label
