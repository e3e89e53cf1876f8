"""Rows drawn from the counts in trees' leaves.

A leaf says that so many rows of each class lay in a box: they are interval-censored rows. Within a
class the features are taken to be independent, so each is fitted and drawn by itself. A number's
thresholds cut its line into intervals. A `cell` is such an interval, a category, or "missing".
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from combitree import _core
from combitree.consensus import tuning
from combitree.consensus.densities import category_chances, interval_chances
from combitree.consensus.regions import ratio
from combitree.consensus.sample import Sample
from combitree.tree.nodes import Nodes, Way

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]


class Imputed(NamedTuple):
    table: _core.Table
    shuffled: _core.Table  # The same cells, with no column telling of another.


def impute(sample: Sample, seed: int) -> Imputed:
    rng, forest = np.random.default_rng(seed), _Forest(sample)
    steps = (np.arange(tuning.IMPUTED_ROWS) + 0.5) / tuning.IMPUTED_ROWS
    reached = forest.counts.ravel().cumsum()
    drawn = np.searchsorted(reached, steps * reached[-1])
    leaves, labels = np.divmod(rng.permutation(drawn), forest.counts.shape[1])
    # Each tree sends the rows that lack a weak feature where most of its own went.
    columns = dict.fromkeys(sample.features, np.full(len(leaves), np.nan))
    shuffled = dict(columns)
    for feature in forest.strongest():
        categories = sample.schema.categories.get(feature)
        cells, allowed, box_of = forest.boxes(feature, categories)
        counts = np.column_stack([np.bincount(box_of, c, len(allowed)) for c in forest.counts.T])
        fit = interval_chances if categories is None else category_chances
        chances = fit(cells, allowed, np.asarray(counts, np.float64))
        # One cumulative row for each pair of a box and a class that has rows.
        pairs, pair_of = np.unique(box_of[leaves] * len(counts.T) + labels, return_inverse=True)
        boxes, classes = np.divmod(pairs, len(counts.T))
        below = (allowed[boxes] * chances.T[classes]).cumsum(axis=1)
        below = below / below[:, -1:] + np.arange(len(pairs))[:, None]
        at = np.searchsorted(below.ravel(), pair_of + rng.uniform(1e-9, 1, len(leaves)))
        columns[feature] = cells[at % len(cells)]
        shuffled[feature] = rng.permutation(columns[feature])
    shape = len(leaves), len(sample.schema.names)
    return Imputed(*(_core.Table(*shape, each, set()) for each in (columns, shuffled)))


class _Forest:
    """The nodes of the sample's trees end to end, or of as many as IMPUTED_NODES allows.

    counts: (leaves, classes), in rows of all the sources together.
    """

    def __init__(self, sample: Sample) -> None:
        sizes = np.array([structure.size for structure in sample.structures])
        weights = sample.weights / sample.weights.sum()
        if sizes.sum() > tuning.IMPUTED_NODES:
            most = max(int(tuning.IMPUTED_NODES / (sizes @ weights)), 8)
            picks = np.searchsorted(weights.cumsum(), (np.arange(most) + 0.5) / most)
            weights = np.bincount(picks, minlength=len(sizes)) / most
        used = np.flatnonzero(weights)
        nodes = self.nodes = Nodes.of(*(sample.structures[tree] for tree in used))
        tree_of = np.repeat(np.arange(len(used)), sizes[used])
        first = (sizes[used].cumsum() - sizes[used])[tree_of]
        self.splits, self.leaves = nodes.splits, np.flatnonzero(nodes.left < 0)
        self.left, self.right = nodes.left + first, nodes.right + first
        self.parent = np.arange(len(first))
        self.parent[self.left[self.splits]] = self.parent[self.right[self.splits]] = self.splits
        self.sets = {node: (left, right) for node, left, right in nodes.sets}
        own = tree_of[self.leaves]
        # Some files count the rows of the root alone.
        rows = nodes.count[self.leaves] + 1e-9
        rows *= (sample.all_rows() * weights[used] / np.bincount(own, rows))[own]
        shares = nodes.values[self.leaves]
        if sample.classes is None:
            shares = _value_classes(shares[:, 0], rows)
        self.counts = rows[:, None] * shares

    def strongest(self) -> list[int]:
        """The features whose splits met the most rows."""
        met = np.bincount(self.nodes.feature[self.splits], self.nodes.count[self.splits] + 1e-9)
        ranked = np.argsort(-met, kind="stable")[: tuning.IMPUTED_FEATURES]
        return [int(feature) for feature in ranked if met[feature]]

    def boxes(self, feature: int, categories: Any) -> tuple[Floats, NDArray[np.bool_], Indices]:
        """A value in each cell, the last being NaN; the cells that each box allows; and each leaf's
        box. Box 0 allows all, and each other is a side of a split on the feature."""
        nodes = self.nodes
        splits = self.splits[nodes.feature[self.splits] == feature]
        left, right = self.left[splits], self.right[splits]
        if categories is None:
            cells = np.append(_between(nodes.threshold[splits]), np.nan)
            goes_left = cells <= nodes.threshold[splits, None]
            sides = np.stack([goes_left, ~goes_left])
        else:
            cells = np.append(np.arange(len(categories)), np.nan)
            _core.require_memory(40.0 * len(splits) * len(cells), "imputing so many categories")
            sides = np.zeros((2, len(splits), len(cells)), bool)
            for at, split in enumerate(splits):
                sides[0, at, self.sets[split][0]] = sides[1, at, self.sets[split][1]] = True
            unlisted = ~sides.any(axis=0)
            for side, way in zip(sides, (Way.LEFT, Way.RIGHT), strict=True):
                side |= unlisted & (nodes.fallback[splits, None] != 1 - way)
        fallback = nodes.fallback[splits]
        sides[:, :, -1] = fallback != Way.RIGHT, fallback != Way.LEFT
        # A tree that met no missing value sends them with most rows, and has no split for them.
        lead = nodes.count[left] - nodes.count[right]
        against = np.where(fallback == Way.LEFT, lead < 0, (fallback == Way.RIGHT) & (lead > 0))
        has_gaps = against.any() or not sides[:, :, :-1].any(axis=2).all()
        allowed = np.vstack([np.ones(len(cells), bool), *sides])
        allowed[:, -1] &= has_gaps

        box = np.zeros(len(self.parent), np.intp)
        box[np.r_[left, right]] = np.arange(1, len(allowed))
        nearest = np.where(box > 0, np.arange(len(box)), self.parent)
        while (further := nearest[nearest]).tobytes() != nearest.tobytes():
            nearest = further
        box = box[nearest]
        outer = np.r_[0, box[splits], box[splits]]
        while outer.any():
            allowed, outer = allowed & allowed[outer], outer[outer]
        # A box narrower than the cells, or one that contradicts itself, tells nothing.
        return cells, allowed, np.where(allowed.sum(axis=1)[box], box, 0)[self.leaves]


def _between(thresholds: Floats) -> Floats:
    """A value in each interval that the thresholds leave. Each is its interval's upper end."""
    ends = np.unique(thresholds[np.isfinite(thresholds)])
    if len(ends) > tuning.IMPUTED_INTERVALS:
        ends = ends[np.linspace(0, len(ends) - 1, tuning.IMPUTED_INTERVALS).round().astype(int)]
    return np.append(ends, np.nextafter(ends[-1], np.inf) if len(ends) else 0)


def _value_classes(values: Floats, rows: Floats) -> Floats:
    order = np.argsort(values, kind="stable")
    ranks = np.empty(len(values))
    ranks[order] = ratio(rows[order].cumsum() - rows[order] / 2, rows.sum())
    classes = np.minimum(ranks * tuning.VALUE_CLASSES, tuning.VALUE_CLASSES - 1).astype(int)
    return (classes[:, None] == np.arange(tuning.VALUE_CLASSES)).astype(np.float64)
