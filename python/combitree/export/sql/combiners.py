"""A combiner's answers. The formulas mirror those of cpp/core/combination/losses."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from combitree.data.labels import label_text
from combitree.export.sql.cases import lookup, tree_case
from combitree.export.sql.features import Features
from combitree.export.sql.forecasts import forecast_outputs
from combitree.export.sql.probabilities import probability_outputs
from combitree.export.sql.query import Query, total
from combitree.tree.nodes import Nodes


def combiner_outputs(combiner: Any, query: Query) -> list[tuple[str, str]]:
    blend = combiner.blend_
    if blend.classifies:
        parts = [label_text(label) for label in combiner.classes_] if blend.width > 2 else None
    else:
        levels = blend.settings["levels"] if blend.loss == "quantile" else None
        parts = levels and [label_text(level) for level in levels]
    given = _answers(combiner, parts, query)
    scores = _Scores(combiner, query)
    if blend.classifies:
        return probability_outputs(blend, combiner.classes_, given, scores.of, query)
    return forecast_outputs(blend, parts, given, scores.of, query)


def _answers(combiner: Any, parts: list[str] | None, query: Query) -> list[list[str]]:
    """For each model, its column for each class or level."""
    dialect, names = query.dialect, combiner.schema_.names
    owners = {dialect.key(name): f"the feature {name!r}" for name in names}
    found = []
    for model in combiner.model_names_:
        columns = [f"{model}_{part}" for part in parts] if parts else [str(model)]
        for column in columns:
            if (key := dialect.key(column)) in owners:
                raise ValueError(
                    f"the answer of the model {model!r} and {owners[key]} would both be read from "
                    f"the column {column!r}; rename one of them and fit again"
                )
            owners[key] = f"an answer of the model {model!r}"
        found.append([query.read(column, dialect.number) for column in columns])
    return found


class _Scores:
    def __init__(self, combiner: Any, query: Query) -> None:
        self._query, blend = query, combiner.blend_
        self._regions = Nodes.of(blend.regions)
        self._corrections = [list(map(Nodes.of, trees)) for trees in blend.corrections]
        trees = [self._regions, *(tree for own in self._corrections for tree in own)]
        self._features = Features(query, combiner.schema_, trees)
        self._leaves = blend.regions.leaves
        if len(self._leaves) > 1:
            numbers = {node: str(number) for number, node in enumerate(self._leaves)}
            region = tree_case(self._regions, self._features, numbers.__getitem__)
            self._region = query.define("region", region)

    def of(self, output: int, inputs: Sequence[str], unit: str = "") -> str:
        """A column with unit * b + the sum of w * input, by each row's own coefficients."""
        dialect, width = self._query.dialect, 1 + len(inputs)
        factors = [unit and f" * {unit}", *(f" * {each}" for each in inputs)]

        def linear(coefficients: Sequence[float], template: str = "{0}") -> str:
            pairs = zip(coefficients, factors, strict=True)
            return total(template.format(dialect.real(c), inputs[0]) + x for c, x in pairs if c)

        def correction(tree: Nodes) -> str:
            values, template = tree.values.tolist(), dialect.coefficient
            if not dialect.dot:
                return tree_case(tree, self._features, lambda node: linear(values[node], template))
            rows = {node: row for row, node in enumerate(np.flatnonzero(tree.left < 0).tolist(), 1)}
            case = tree_case(tree, self._features, lambda node: str(rows[node]))
            return dialect.dot.format([values[node] for node in rows], case, vector)

        if dialect.dot:
            entries = ", ".join(f"COALESCE({each}, 0)" for each in (unit or "1", *inputs))
            vector = self._query.define("inputs", f"[{entries}]")

        own = self._regions.values[self._leaves, output * width : (output + 1) * width]
        sums = dict(enumerate(map(linear, own.tolist())))
        first = lookup(self._region, sums, "\n    ") if len(sums) > 1 else sums[0]
        terms = [f"({first})", *map(correction, self._corrections[output])]
        return self._query.define("score", f"CAST({total(terms)} AS {dialect.double})")
