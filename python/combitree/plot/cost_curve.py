"""Loss against cost."""

import numpy as np
from matplotlib.axes import Axes
from sklearn.utils.validation import check_is_fitted

from combitree.drawing.charts import Entry, chart, finish
from combitree.drawing.style import INK, MARKERS, MUTED, model_colour, shortened
from combitree.selection.tree import SelectionTree

_MOST_OPTIONS = 8


def cost_path(model: SelectionTree, *, ax: Axes | None = None) -> Axes:
    """Draw the least loss that a tree reaches at each cost, beside each option used alone.

    model: a SelectionTree that was fitted with costs.
    """
    if not isinstance(model, SelectionTree):
        raise TypeError(f"model must be a SelectionTree; got {type(model).__name__}")
    check_is_fitted(model)
    path, prices, cost = model.cost_path_, model.prices_, model.cost_
    if path is None or prices is None or cost is None:
        raise ValueError("model was fitted without costs, so it has no trade to draw")

    ax = chart(ax)
    (curve,) = ax.plot(path["cost"], path["loss"], color=INK, marker="o", markersize=3, zorder=3)
    (ring,) = ax.plot(cost, model.loss_, "o", color=INK, markersize=11, fillstyle="none", zorder=3)
    entries: list[Entry] = [
        (curve, "selection trees"),
        (ring, f"this one: {model.loss_:#.3g} for {cost:.3g}"),
    ]
    if model.budget is not None and model.budget <= prices.max():
        entries.append((ax.axvline(model.budget, color=MUTED, linestyle="--"), "budget"))
    alone = model.node_losses_[0]
    beaten = ((prices[:, None] >= prices) & (alone[:, None] > alone)).any(axis=1)
    shown = np.sort(np.lexsort((alone, beaten))[:_MOST_OPTIONS])
    for k in shown:
        marker = MARKERS[(k + 1) % len(MARKERS)]
        (point,) = ax.plot(prices[k], alone[k], marker, color=model_colour(k), markersize=8)
        entries.append((point, f"{shortened(model.options_[k], 20)} alone"))
    note = f"{len(alone) - len(shown)} others not shown" * (len(alone) > len(shown))
    return finish(ax, "mean cost of a row", "mean training loss", entries, note)
