"""Printouts of fitted combiners."""

from typing import Any

import numpy as np

from combitree.combination import wording
from combitree.combination.regions import Region, regions_of
from combitree.tree.nodes import Way
from combitree.tree.splits import Splits, joined

_MOST_FEATURES, _MOST_CLASSES, _MOST_LABELS = 10, 4, 6


def describe_regions(tree: Any) -> str:
    regions = regions_of(tree, tree.features_with_gaps_)
    lines = [f"{_heading(tree)} in {_count(len(regions), 'region')}"]
    for number, region in enumerate(regions):
        rule = joined(region.conditions)
        lines += ["", f"region {number} ({_count(region.rows, 'row')}): {rule}"]
        if tree.region_losses_ is None:
            lines += _table(tree, region)
            continue
        losses = list(map(_loss_text, tree.region_losses_[number]))
        lines += _table(tree, region, [wording.measure(tree.blend_), *losses])
        lines.append(f"  outcome: {_outcome(tree, tree.region_outcomes_[number])}")
    return "\n".join([*lines, *_recurrence(tree), *_formula(tree)])


def describe_boosting(model: Any) -> str:
    lines = [f"{_heading(model)}, boosted for {_count(model.n_rounds_, 'round')}"]
    lines += ["", "starting from", *_table(model, regions_of(model)[0])]
    importances = model.feature_importances_
    if importances.any():
        lines += ["", "the weights change along"]
    elif model.n_rounds_:
        lines += ["", "no one feature's part in the gain is beyond chance"]
    for feature in np.argsort(-importances, kind="stable")[:_MOST_FEATURES]:
        if importances[feature] >= 0.005:
            lines.append(f"  {importances[feature]:4.0%}  {model.schema_.names[feature]}")
    return "\n".join([*lines, *_formula(model)])


def _heading(model: Any) -> str:
    return f"{wording.heading(model.blend_)} of {_count(len(model.model_names_), 'model')}"


def _count(number: float, noun: str) -> str:
    return f"{round(number, 1):.10g} {noun}{'s' * (number != 1)}"


def _table(model: Any, region: Region, *more: list[str]) -> list[str]:
    """A row for each class or level, and a column for each model."""
    outputs = model._outputs()
    title, labels = "", ["weight"]
    if outputs.labels is not None:
        title, labels = "class" if outputs.classifies else "level", list(map(str, outputs.labels))
    if outputs.classifies and len(labels) == 2:
        labels = [f"{labels[1]} vs {labels[0]}"]
    rows = [[title, *model.model_names_, "(intercept)"]]
    for label, weights, shift in zip(labels, region.weights.T, region.intercepts, strict=True):
        shown = (
            f"{shift:z.2f}" if outputs.classifies else f"{shift:z.{4 + 2 * (abs(shift) >= 1e4)}g}"
        )
        rows.append([label, *(f"{weight:z.2f}" for weight in weights), shown])
    rows += [[*row, ""] for row in more]
    rows = [row[:-1] for row in rows] if model.blend_.loss == "brier" else rows
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return [
        ("  " + "  ".join([label.ljust(first), *map(str.rjust, cells, widths)])).rstrip()
        for label, *cells in rows
    ]


def _loss_text(loss: float) -> str:
    """A dash for a model that answered none of the rows."""
    return f"{loss:.0f}" if 99.95 <= loss < 1e9 else f"{loss:#.3g}".replace("nan", "-")


def _outcome(tree: Any, values: Any) -> str:
    if not tree.blend_.classifies:
        return f"mean {values[0]:z.6g}"
    shown = [1] if len(values) == 2 else np.argsort(-values, kind="stable")[:_MOST_CLASSES]
    return ", ".join(f"{tree.classes_[c]} {values[c]:.1%}" for c in shown)


def _recurrence(tree: Any) -> list[str]:
    if not tree.split_recurrence_:
        return []
    splits = Splits(tree.blend_.regions, tree.schema_)
    visits = [visit for visit in splits.nodes.walk() if not splits.nodes.is_leaf(visit[0])]
    lines = ["", "each split, and how many of the validation folds' trees have one like it"]
    for (node, depth, *_), (found, of) in zip(visits, tree.split_recurrence_, strict=True):
        rule = splits.condition(node, Way.LEFT, most=_MOST_LABELS)
        lines.append(f"  {found:{len(str(of))}} of {of}  {'|  ' * min(depth, 20)}{rule}")
    return lines


def _formula(model: Any) -> list[str]:
    return ["", *wording.formula(model.blend_, model.model_names_)]
