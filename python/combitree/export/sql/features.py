"""A model's features as columns of a query, and predicates on them."""

from collections.abc import Iterable, Sequence

import numpy as np

from combitree.data.labels import value_of
from combitree.data.schema import Schema
from combitree.data.times import kind_text
from combitree.export.sql.dialects import text
from combitree.export.sql.query import Query
from combitree.tree.nodes import Nodes
from combitree.tree.numbers import exact_bound
from combitree.tree.predicates import Among, Interval, Predicate


class Features:
    """Each is read when first needed: as a double, or as text if it has categories."""

    def __init__(self, query: Query, schema: Schema, trees: Sequence[Nodes]) -> None:
        self.query, self._schema = query, schema
        self._columns: dict[int, str] = {}
        self._spellings: dict[int, list[str]] = {}
        # Only a column that is split nowhere but between 0 and 1 may hold truth values.
        thresholds = np.concatenate([nodes.threshold for nodes in trees])
        outside = (thresholds < 0) | ((thresholds >= 1) & np.isfinite(thresholds))
        self._no_flags = set(np.concatenate([nodes.feature for nodes in trees])[outside].tolist())
        self._no_flags.update(feature for feature, _, short in schema.rounded if short)

    def holds(self, cells: Predicate) -> str:
        """TRUE for the predicate's cells, and FALSE or NULL for all others."""
        column = self._column(cells.feature)
        choices = [f"{column} IS NULL"] * cells.missing
        if isinstance(cells, Among):
            choices[:0] = [self._among(column, cells)] * cells.has_values
        elif cells.has_values:
            choices[:0] = [self._interval(column, cells)]
        return " OR ".join(choices) or "FALSE"

    def _interval(self, column: str, cells: Interval) -> str:
        tests = []
        for threshold, signs in (cells.low, (">", ">=")), (cells.high, ("<=", "<")):
            if threshold is not None:
                number, strict = exact_bound(threshold)
                tests.append(f"{column} {signs[strict]} {self.query.dialect.real(number)}")
        return " AND ".join(tests) or f"{column} IS NOT NULL"

    def _among(self, column: str, cells: Among) -> str:
        if not (codes := sorted(cells.barred if cells.others else cells.listed)):
            return f"{column} IS NOT NULL"
        listed = ", ".join(self._spellings[cells.feature][code] for code in codes)
        return f"{column} {'NOT IN' if cells.others else 'IN'} ({listed})"

    def _column(self, feature: int) -> str:
        if feature in self._columns:
            return self._columns[feature]
        name, dialect = self._schema.names[feature], self.query.dialect
        template = dialect.number if feature in self._no_flags else dialect.flag
        if feature in self._schema.categories:
            template = "CAST({0} AS TEXT)"
            self._spellings[feature] = _spellings(self._schema.categories[feature])
        elif kind := self._schema.time_kind(feature):
            if kind not in dialect.seconds:
                raise ValueError(
                    f"the column {name!r} holds {kind_text(kind)}, for which {dialect.name} has no "
                    "type; convert it to numbers before fit"
                )
            template = dialect.seconds[kind]
        self._columns[feature] = self.query.read(name, template)
        return self._columns[feature]


def _spellings(labels: Iterable[str]) -> list[str]:
    """For each label, the texts that it has in a column of text, numbers or truth values."""
    values = {label: value_of(label) for label in labels}
    truths, taken, found = set(values.values()) <= {0, 1}, set(values), []
    for label, value in values.items():
        others: list[str] = []
        if value is not None and abs(value) < 1e15:
            others += [str(int(value))] * (value == int(value)) + [repr(float(value))]
            others += ["true" if value else "false"] * truths
        others = [other for other in dict.fromkeys(others) if other not in taken]
        taken.update(others)
        found.append(", ".join(map(text, [label, *others])))
    return found
