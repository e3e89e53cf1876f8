"""Regions by models."""

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes

from combitree.combination.regions import Region, regions_of
from combitree.combination.tree_learner import TreeLearner
from combitree.combination.view import OutputView
from combitree.data.options import check_choice
from combitree.drawing import style
from combitree.drawing.sketch import LINE, Sketch
from combitree.plot.combiners import combiner_of
from combitree.plot.weight_curves import weight_curves

MOST_CELLS, MOST_LINES = 4000, 512
_ROW = 16.0
_RULE_WIDTH, _RULE_LINES = 56, 6


def weights(
    model: Any,
    X: Any = None,
    *,
    feature: Any = None,
    label: Any = None,
    per_class: bool = False,
    ax: Axes | None = None,
) -> Axes:
    """Draw the models' weights: a table of regions or, given X, curves along one feature.

    model: a CombinationTree, a BoostedCombination (which needs X) or a LocalStackingClassifier.
    X: rows to take the weights at. The curves are their median and middle half.
    feature: the name or position of the column to go along; by default the most important.
    label: the class or quantile level whose weights to show; by default their mean.
    per_class: give each class or level its own line of the table.
    """
    combiner = combiner_of(model)
    check_choice("per_class", per_class, (True, False))
    if per_class and (X is not None or label is not None):
        raise ValueError("per_class is for the table of all classes; leave out X and label")
    view = OutputView(combiner, label)
    if X is not None:
        return weight_curves(combiner, X, feature, view, ax)
    if feature is not None or not isinstance(combiner, TreeLearner):
        raise ValueError(
            "X is None, but weights along a feature are taken at its rows, and a boosted combiner "
            "has no table of regions; pass X"
        )
    return _table(combiner, view, per_class and view.has_several).draw(ax)


def _table(model: TreeLearner, view: OutputView, per_class: bool) -> Sketch:
    regions = regions_of(model, model.features_with_gaps_)
    blocks = np.array([r.weights.T if per_class else view.of(r.weights)[None] for r in regions])
    if blocks.size > MOST_CELLS or blocks[..., 0].size > MOST_LINES:
        raise ValueError(
            f"the table would have {blocks[..., 0].size} lines and {blocks.size} cells, and the "
            f"limits are {MOST_LINES} and {MOST_CELLS}. Draw one class with label=, the weights "
            "along a feature with X, or the top of the tree with plot.tree"
        )
    sketch, rules = Sketch(), [_rule(region) for region in regions]
    counts = [style.row_count(region.rows) for region in regions]
    classes = [style.shortened(label) for label in view.labels] if per_class else []
    rule_x = sketch.width(str(len(regions)), bold=True) + 8
    rows_x = rule_x + max(sketch.width("region", *rule) for rule in rules) + 8
    rows_x += sketch.width("rows", *counts)
    left = rows_x + 8 + (sketch.width(view.noun, *classes) + 8) * per_class
    cell = sketch.width(style.signed(blocks.min()), style.signed(blocks.max()), "0.000") + 8
    cell, y = _headings(sketch, model.model_names_, left, cell)

    muted: dict[str, Any] = {"colour": style.MUTED}
    sketch.text(0, y - 11, "region", **muted)
    sketch.text(rows_x, y - 11, "rows", align="right", **muted)
    sketch.text(rows_x + 8, y - 11, *[view.noun] * per_class, **muted)
    shade, largest = colormaps["BrBG"], np.abs(blocks).max() or 1
    for number, block in enumerate(blocks):
        height = max(len(block) * _ROW, len(rules[number]) * LINE + _ROW - LINE)
        sketch.text(0, y + height / 2, str(number), bold=True)
        sketch.text(rule_x, y + height / 2, *rules[number])
        sketch.text(rows_x, y + height / 2, counts[number], align="right")
        for line, row in enumerate(block):
            middle = y + (line + 0.5) * height / len(block)
            sketch.text(rows_x + 8, middle, *classes[line : line + 1])
            for k, weight in enumerate(row):
                x, fill = left + k * cell, shade(0.5 + 0.4 * weight / largest)
                sketch.box(x, middle, cell - 1, height / len(block) - 1, fill)
                text, ink = style.signed(weight), style.ink_on(fill)
                sketch.text(x + cell / 2, middle, text, align="center", colour=ink)
        y += height + 3 * per_class
        sketch.line(
            (0, y - 1.5 * per_class), (left - 4, y - 1.5 * per_class), colour=style.FAINT, width=0.5
        )
    sketch.footnote(f"Each model's {'weight' if per_class else view.caption} in each region.")
    return sketch


def _headings(sketch: Sketch, names: list[str], left: float, cell: float) -> tuple[float, float]:
    """Draw the models' names. Return a cell's width, and where the table starts."""
    headings = [style.wrapped(name, 12, 3) for name in names]
    upright = len(names) > 8
    if upright:
        foot = max(sketch.width(*map(style.shortened, names)), LINE)
    else:
        cell = max(cell, *(sketch.width(*heading) + 8 for heading in headings))
        foot = max(map(len, headings)) * LINE
    for k, (name, heading) in enumerate(zip(names, headings, strict=True)):
        middle = left + (k + 0.5) * cell
        if upright:
            sketch.upright_text(middle, foot, style.shortened(name))
        else:
            sketch.text(middle, foot - len(heading) * LINE / 2, *heading, align="center")
        sketch.box(left + k * cell, foot + 3, cell - 1, 2.5, style.model_colour(k))
    return cell, foot + 6


def _rule(region: Region) -> list[str]:
    """Lines break between conditions."""
    lines: list[str] = []
    for condition in map(style.typeset, region.conditions):
        if lines and len(lines[-1]) + len(condition) + 5 <= _RULE_WIDTH:
            lines[-1] += f" and {style.shortened(condition, _RULE_WIDTH)}"
        else:
            lines += style.wrapped("and " * bool(lines) + condition, _RULE_WIDTH, 2)
    if len(lines) > _RULE_LINES:
        lines[_RULE_LINES - 2 : -1] = ["…"]
    return lines or ["all rows"]
