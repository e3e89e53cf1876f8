"""Held-out fidelity against size."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator, PercentFormatter

from combitree.consensus.fidelity import FidelityPath
from combitree.drawing.charts import Entry, chart, finish
from combitree.drawing.style import MARKERS, MUTED, group_colour


def fidelity(path: FidelityPath, *, ax: Axes | None = None) -> Axes:
    """Draw how near each size of tree comes to the model, with a band of two standard errors.

    path: what `fidelity_path` returned.
    """
    if not isinstance(path, FidelityPath):
        raise TypeError(f"path must come from fidelity_path(model, X); got {type(path).__name__}")
    leaves, *columns = np.array(path.sizes, np.float64).T
    ax = chart(ax)
    entries: list[Entry] = []
    for at, name in ((2, "labels that agree"), (0, "variance explained")):
        values, reach, colour = columns[at], 2 * columns[at + 1], group_colour(at)
        if not np.isnan(values).all():
            ax.fill_between(leaves, values - reach, values + reach, color=colour, alpha=0.15, lw=0)
            (line,) = ax.plot(leaves, values, color=colour, marker=MARKERS[at], markersize=4)
            entries.append((line, name))
    entries.append(
        (ax.axvline(path.suggested, color=MUTED, ls="--"), f"{path.suggested} suggested")
    )
    ax.set_xscale("log")
    ax.set_xticks(leaves, [f"{count:.0f}" for count in leaves])
    ax.xaxis.set_minor_locator(NullLocator())
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.set_ylim(min(0, columns[0][1:].min(initial=0)) - 0.02, 1.02)
    return finish(ax, "leaves", "fidelity to the model", entries, f"{path.rows:,} held-out rows")
