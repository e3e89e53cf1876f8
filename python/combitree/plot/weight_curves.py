"""Each model's weight along one feature."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from combitree.combination.combiner import Combiner
from combitree.combination.stacking_table import table_for_combiner
from combitree.combination.view import OutputView
from combitree.data.subsets import count_rows, take_rows
from combitree.drawing.charts import Entry, chart, finish
from combitree.drawing.columns import heaviest
from combitree.drawing.style import FAINT, MARKERS, model_colour, shortened
from combitree.plot.features import Feature, most_important, pick, read_rows

_MOST_ROWS, _MOST_NUMBERS = 20_000, 20_000_000
_MOST_BINS, _ROWS_A_BIN = 24, 25
_MOST_MODELS = 9


def weight_curves(
    combiner: Combiner, X: Any, column: Any, view: OutputView, ax: Axes | None
) -> Axes:
    most = min(_MOST_ROWS, _MOST_NUMBERS // combiner.blend_.regions.width)
    if (rows := count_rows(X)) > most:
        X = take_rows(X, np.sort(np.random.default_rng(0).choice(rows, most, replace=False)))
    source = read_rows(table_for_combiner(X), combiner)
    column = most_important(source, combiner, 1)[0] if column is None else column
    feature = pick(source, combiner, column, "feature")
    weights = view.of(combiner._weights(source))
    bins = _bins(feature)
    x = np.array([np.median(feature.positions[rows]) for rows in bins])
    quartiles = np.array([np.quantile(weights[rows], (0.25, 0.5, 0.75), axis=0) for rows in bins])

    ax = chart(ax)
    ax.axhline(0, color=FAINT, linewidth=0.8, zorder=0)
    shown = heaviest(quartiles[:, 1], _MOST_MODELS)
    entries: list[Entry] = []
    for place, k in enumerate(shown):
        (low, middle, high), colour = quartiles[:, :, k].T, model_colour(k)
        look: dict[str, Any] = {"color": colour, "marker": MARKERS[place], "markersize": 4}
        if feature.labels is None:
            ax.fill_between(x, low, high, color=colour, alpha=0.18, linewidth=0)
            (line,) = ax.plot(x, middle, **look)
        else:
            aside = x + 0.6 * ((place + 0.5) / len(shown) - 0.5)
            ax.vlines(aside, low, high, color=colour)
            (line,) = ax.plot(aside, middle, linestyle="none", **look)
        entries.append((line, shortened(combiner.model_names_[k])))
    note = "median and middle\nhalf of the rows"
    if others := len(combiner.model_names_) - len(shown):
        note += f";\n{others} lighter not shown"
    feature.set_ticks(ax.xaxis)
    return finish(ax, feature.title(), view.caption, entries, note)


def _bins(feature: Feature) -> list[NDArray[np.intp]]:
    """The rows of each category, or of each bin of about equally many."""
    edges = np.unique(feature.present)
    count = min(max(len(feature.present) // _ROWS_A_BIN, 4), _MOST_BINS)
    if feature.labels is None and len(edges) > count:
        edges = np.unique(np.quantile(feature.present, np.arange(count) / count, method="lower"))
    rows = np.flatnonzero(~np.isnan(feature.positions))
    places = np.searchsorted(edges, feature.positions[rows], side="right") - 1
    return [rows[places == place] for place in range(len(edges))]
