"""The plane of two features, cut into cells that no split of a combiner crosses."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from combitree.combination.combiner import Combiner
from combitree.data.sources import Source
from combitree.plot.features import Feature, Slice, index_in
from combitree.tree.nodes import Nodes

_SMOOTH_CELLS, _MOST_CUTS = 200, 300
_BATCH = 8192  # Cells at a time, since each has a weight for every model and class.


class Grid:
    """edges: the cells' bounds, across and up.
    shape: the number of cells, up and across.
    is_slice: whether the combiner also splits on other features.
    """

    def __init__(
        self, source: Source, combiner: Combiner | None, across: Feature, up: Feature, smooth: bool
    ) -> None:
        self._slice, self._pair = Slice(source), (across, up)
        cuts: list[NDArray[np.float64]] = [np.empty(0), np.empty(0)]
        self.is_slice = False
        if combiner is not None:
            own = [index_in(combiner, source, feature.column) for feature in self._pair]
            cuts = [_thresholds(combiner, index) for index in own]
            self.is_slice = not set(combiner.blend_.features) <= set(own)
        self.edges = [_edges(*each, smooth) for each in zip(self._pair, cuts, strict=True)]
        x, y = np.meshgrid(*(edges[:-1] / 2 + edges[1:] / 2 for edges in self.edges))
        self.shape, self._centres = x.shape, (x.ravel(), y.ravel())

    def points(self) -> NDArray[Any]:
        """The cells' centres in X's own terms, shape (cells, 2)."""
        return np.column_stack(
            [
                x if feature.labels is None else np.array(feature.labels, object)[x.astype(np.intp)]
                for feature, x in zip(self._pair, self._centres, strict=True)
            ]
        )

    def map(self, function: Callable[[Source], NDArray[Any]]) -> NDArray[Any]:
        """The function's answer for each cell, shape (up, across, ...)."""
        answers = []
        for start in range(0, len(self._centres[0]), _BATCH):
            batch = [centres[start : start + _BATCH] for centres in self._centres]
            cells = {f.column: f.cells_at(x) for f, x in zip(self._pair, batch, strict=True)}
            answers.append(function(self._slice.at(len(batch[0]), cells)))
        return np.concatenate(answers).reshape(*self.shape, *answers[0].shape[1:])

    def borders(self, regions: NDArray[Any]) -> list[Any]:
        """Line segments between the cells whose regions differ."""
        x, y = self.edges
        upright = [[(x[i], y[a]), (x[i], y[b])] for i, a, b in _runs(regions.T)]
        return upright + [[(x[a], y[i]), (x[b], y[i])] for i, a, b in _runs(regions)]


def _runs(regions: NDArray[Any]) -> list[tuple[int, int, int]]:
    """(row, first column, column after the last) wherever a row differs from the one before."""
    differs = np.pad(regions[1:] != regions[:-1], ((0, 0), (1, 1)))
    rows, bounds = np.nonzero(np.diff(differs, axis=1))
    return list(zip(rows[::2] + 1, bounds[::2], bounds[1::2], strict=True))


def _thresholds(combiner: Combiner, feature: int | None) -> NDArray[np.float64]:
    blend = combiner.blend_
    joined = [Nodes.of(*trees) for trees in ([blend.regions], *blend.corrections)]
    return np.concatenate([n.threshold[(n.feature == feature) & (n.left >= 0)] for n in joined])


def _edges(feature: Feature, thresholds: NDArray[np.float64], smooth: bool) -> NDArray[Any]:
    if feature.labels is not None:
        return np.arange(len(feature.labels) + 1) - 0.5
    least, most = feature.present.min(), feature.present.max()
    margin = 0.02 * (most - least) or 0.5 * max(abs(most), 1)
    even = np.linspace(least - margin, most + margin, _SMOOTH_CELLS + 1 if smooth else 2)
    inside = np.unique(thresholds[(thresholds > even[0]) & (thresholds < even[-1])])
    return np.union1d(even, inside[:: len(inside) // _MOST_CUTS + 1])
