"""A combination tree's picture."""

from typing import Any

import numpy as np

from combitree.combination.regions import coefficients
from combitree.combination.wording import blended
from combitree.drawing import columns, style
from combitree.drawing.branches import Branches
from combitree.drawing.columns import heaviest
from combitree.drawing.diagrams import draw_tree, row_counts
from combitree.drawing.sketch import Sketch
from combitree.tree.splits import Splits

_MOST_MODELS = 10


def weights_diagram(model: Any, max_depth: int | None, view: Any) -> Sketch:
    sketch, names = Sketch(), model.model_names_
    splits = Splits(model.blend_.regions, model.schema_)
    branches = Branches(splits, max_depth, model.features_with_gaps_)
    found = [coefficients(splits.nodes.values[tip], model.blend_) for tip in branches.tips]
    weights = view.of(np.array([each[0] for each in found]))
    intercepts = np.array([each[1] for each in found])

    numbers, first = [], 0
    for tip in branches.tips:
        last = first + branches.hidden.get(tip, 1) - 1
        numbers.append(f"{first}" if first == last else f"{first}\N{EN DASH}{last}")
        first = last + 1
    table = [columns.text_column(sketch, ["region"], numbers, bold=True)]
    table += row_counts(sketch, splits, branches)
    shown = heaviest(weights, _MOST_MODELS)
    for k in shown:
        heading, colour = style.wrapped(names[k], 13, 3), style.model_colour(k)
        table.append(columns.bar_column(sketch, heading, weights[:, k], weights[:, shown], colour))
    if intercepts.any():
        table.append(columns.text_column(sketch, *view.intercept_column(intercepts)))
    draw_tree(sketch, branches, table, numbered=False)

    note = f"Bars: the {view.caption} of each model's {blended(model.blend_)}."
    if len(shown) < len(names):
        note += f" These are the {len(shown)} heaviest of {len(names)} models."
    if branches.hidden:
        note += " A range of regions has the weights from before it was split."
    sketch.footnote(note)
    return sketch
