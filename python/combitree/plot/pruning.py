"""Held-out loss against size."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from combitree.combination.tree_learner import TreeLearner
from combitree.combination.wording import measure
from combitree.drawing.charts import Entry, chart, finish
from combitree.drawing.style import INK, MUTED, model_colour, shortened, three_digits
from combitree.plot.combiners import combiner_of

_MOST_MODELS = 8
_REACH = 2  # How far the axis runs unbroken above the curve, in the curve's own heights.


def pruning_path(model: Any, *, ax: Axes | None = None) -> Axes:
    """Draw the held-out loss against the number of regions, or of boosting rounds, beside that of
    the global blend and of the best base models.

    model: a CombinationTree, a BoostedCombination or a LocalStackingClassifier.
    """
    combiner: Any = combiner_of(model)
    if combiner.cv_results_ is None:
        raise ValueError(
            "model was fitted with nothing to choose, so it has no held-out losses; fit it with "
            'ccp_alpha="cv", on enough rows to hold some out'
        )
    *losses, blend, chosen = combiner.cv_results_["loss"]
    if is_tree := isinstance(combiner, TreeLearner):
        sizes, curve = (combiner.pruning_path_[key] for key in ("n_leaves", "held_out_losses"))
        kept, unit = combiner.n_leaves_, "regions"
    else:
        curve = _through(combiner.held_out_losses_, chosen)
        sizes, kept, unit = np.arange(len(curve)), combiner.n_rounds_, "rounds"

    ax = chart(ax)
    (path,) = ax.plot(
        sizes, curve, color=INK, marker="o" if is_tree else "", markersize=3, zorder=3
    )
    (ring,) = ax.plot(
        kept,
        chosen if is_tree else curve[: kept + 1][-1],
        "o",
        color=INK,
        markersize=10,
        fillstyle="none",
        zorder=3,
    )
    entries: list[Entry] = [
        (path, "combination tree" if is_tree else "boosted combination"),
        (ring, f"{kept} kept: {three_digits(chosen)}"),
        (ax.axhline(blend, color=MUTED, linestyle="--"), f"global blend: {three_digits(blend)}"),
    ]
    answered = int(np.isfinite(losses).sum())
    best = np.argsort(losses, kind="stable")[: min(answered, _MOST_MODELS)]
    for k, height in zip(best, _loss_axis(ax, curve, np.take(losses, best)), strict=True):
        name = f"{shortened(combiner.model_names_[k], 20)}: {three_digits(losses[k])}"
        entries.append((ax.axhline(height, color=model_colour(k)), name))
    note = f"{len(losses) - len(best)} worse not shown" * (len(losses) > len(best))
    ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1))
    return finish(ax, unit, f"held-out {measure(combiner.blend_)}", entries, note)


def _through(curve: NDArray[np.float64], least: float) -> NDArray[np.float64]:
    """Boosting follows a smoothed loss. Its curve is stretched to bottom out at the loss itself."""
    drop, real = curve[0] - curve.min(), curve[0] - least
    return curve[0] + (curve - curve[0]) * real / drop if drop > 0 and real > 0 else curve


def _loss_axis(ax: Axes, curve: NDArray[np.float64], losses: NDArray[np.float64]) -> list[float]:
    """Return the heights for these ascending losses. Those so large that they would flatten the
    curve are stacked above a break in the axis."""
    reach = _REACH * max(np.ptp(curve), 0.02 * curve.max())
    near, far = np.split(losses, [np.searchsorted(losses, curve.max() + reach, side="right")])
    least, most = np.r_[curve, near].min(), np.r_[curve, near].max()
    if least == most:
        least, most = 0.95 * least, 1.05 * most or 1
    step = 0.08 * (most - least) * (1 + len(far) / 8)
    if not len(far):
        ax.set_ylim(least - step, most + step)
        return list(near)
    above = most + step * (2.5 + np.arange(len(far)))
    ticks = np.asarray(MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(least - step / 2, most))
    ticks = ticks[(ticks >= least - step) & (ticks <= most + step / 2)]
    decimals = max(len(f"{tick:.10f}".rstrip("0").partition(".")[2]) for tick in [0, *ticks])
    form = f".{decimals}f" if 1e-4 <= most < 1e7 else ".6g"
    labels = [*(format(tick, form) for tick in ticks), *map(three_digits, far)]
    ax.set_yticks([*ticks, *above], labels)
    ax.set_ylim(least - step, above[-1] + step)
    slash: Any = [(-1, -0.45), (1, 0.45)]
    marks: dict[str, Any] = {"marker": slash, "markersize": 10, "color": INK, "linestyle": "none"}
    gap = most + step * np.array([1.2, 1.5, 1.2, 1.5])
    ax.plot([0, 0, 1, 1], gap, transform=ax.get_yaxis_transform(), clip_on=False, **marks)
    return [*near, *above]
