"""Printouts of fitted combiners."""

from collections.abc import Collection

import numpy as np

from combitree.combination.combiner import Combiner
from combitree.combination.regions import Region, regions_of

_MOST_FEATURES = 10


def describe_regions(combiner: Combiner, with_gaps: Collection[int]) -> str:
    regions = regions_of(combiner, with_gaps)
    lines = [f"{_heading(combiner)} in {_count(len(regions), 'region')}"]
    for number, region in enumerate(regions):
        rule = " and ".join(region.conditions) or "all rows"
        lines += ["", f"region {number} ({_count(region.rows, 'row')}): {rule}"]
        lines += _table(combiner, region)
    return "\n".join(lines)


def describe_boosting(combiner: Combiner, rounds: int) -> str:
    lines = [f"{_heading(combiner)}, boosted for {_count(rounds, 'round')}", "", "starting from"]
    lines += _table(combiner, regions_of(combiner)[0])
    importances = combiner.feature_importances_
    if importances.any():
        lines += ["", "the weights change along"]
    for feature in np.argsort(-importances, kind="stable")[:_MOST_FEATURES]:
        if importances[feature]:
            lines.append(f"  {importances[feature]:4.0%}  {combiner.schema_.names[feature]}")
    return "\n".join(lines)


def _heading(combiner: Combiner) -> str:
    pooling = combiner.blend_.pooling.capitalize()
    return f"{pooling} pooling of {_count(len(combiner.model_names_), 'model')}"


def _count(number: float, noun: str) -> str:
    return f"{round(number, 1):.10g} {noun}{'s' * (number != 1)}"


def _table(combiner: Combiner, region: Region) -> list[str]:
    """A row for each class, and a column for each model."""
    titles, numbers = combiner.model_names_, region.weights.T
    if combiner.blend_.pooling == "logit":
        titles, numbers = [*titles, "(intercept)"], np.c_[numbers, region.intercepts]
    labels = [str(label) for label in combiner.classes_]
    if len(labels) == 2:
        labels, numbers = [f"{labels[1]} vs {labels[0]}"], numbers[1:]
    rows = [["class", *titles]]
    rows += [
        [label, *(f"{v:z.2f}" for v in row)] for label, row in zip(labels, numbers, strict=True)
    ]
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return [
        "  " + "  ".join([label.ljust(first), *map(str.rjust, cells, widths)])
        for label, *cells in rows
    ]
