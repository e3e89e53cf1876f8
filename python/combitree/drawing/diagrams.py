"""Trees, each with a table of its leaves."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from combitree.drawing import columns, style
from combitree.drawing.branches import Branches, Support
from combitree.drawing.columns import heaviest
from combitree.drawing.sketch import Sketch
from combitree.tree.splits import Splits


def prediction_diagram(
    splits: Splits,
    classes: NDArray[Any] | None,
    answers: NDArray[Any],
    support: Sequence[Support],
    max_depth: int | None,
) -> Sketch:
    """`answers` has what each node predicts."""
    sketch = Sketch()
    branches = Branches(splits, max_depth, support={split.node: split for split in support})
    values, counts = splits.nodes.values[branches.tips], row_counts(sketch, splits, branches)
    if branches.hidden:
        leaves = [f"{branches.hidden.get(tip, 1):,}" for tip in branches.tips]
        counts.append(columns.text_column(sketch, ["leaves"], leaves, "right"))
    if classes is None:
        colour, text_of = style.group_colour(0), "{:.4g}".format
        bars = columns.bar_column(sketch, ["prediction"], values[:, 0], values, colour, text_of)
        draw_tree(sketch, branches, [bars, *counts])
    else:
        cells = [style.shortened(answer) for answer in answers[branches.tips]]
        names, shares = _commonest_classes(classes, values)
        colours = [style.group_colour(index) for index in range(len(names))]
        answer = columns.text_column(sketch, ["prediction"], cells, bold=True)
        draw_tree(
            sketch, branches, [answer, columns.share_column(sketch, shares, colours), *counts]
        )
        columns.draw_key(sketch, names, colours)
    if drawn := [split for split in support if split.node in branches.forks]:
        dashed = any(split.is_minority for split in drawn)
        sketch.footnote(
            "At each fork: the share of the trees, or of resamples, that support the split."
            + " Dashed splits have no majority." * dashed
        )
    return sketch


def _commonest_classes(
    classes: NDArray[Any], shares: NDArray[np.float64]
) -> tuple[list[str], NDArray[np.float64]]:
    """As many as have colours. The last colour, grey, may stand for several."""
    if len(classes) <= style.MOST_GROUPS + 1:
        return [style.shortened(label) for label in classes], shares
    shown = heaviest(shares, style.MOST_GROUPS)
    names = [*map(style.shortened, classes[shown]), f"{len(classes) - len(shown)} others"]
    return names, np.c_[shares[:, shown], np.delete(shares, shown, axis=1).sum(axis=1)]


def row_counts(sketch: Sketch, splits: Splits, branches: Branches) -> list[columns.Column]:
    counts = splits.nodes.count
    cells = [style.row_count(counts[tip]) for tip in branches.tips]
    return [columns.text_column(sketch, ["rows"], cells, "right")] if counts[0] else []


def draw_tree(
    sketch: Sketch, branches: Branches, table: list[columns.Column], numbered: bool = True
) -> None:
    """If `numbered`, the table starts with the leaves' nodes, as a Tree's `apply` gives them."""
    numbers = [str(tip) if tip not in branches.hidden else "" for tip in branches.tips]
    if numbered:
        table = [
            columns.text_column(sketch, ["leaf"], numbers, "right", colour=style.MUTED),
            *table,
        ]
    right, rows = branches.draw(sketch, columns.heading_height(table), columns.ROW)
    columns.draw_columns(sketch, table, right, rows)
