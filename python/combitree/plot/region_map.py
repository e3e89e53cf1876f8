"""Two features, the data, and who is trusted where."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from combitree.combination.combiner import Combiner
from combitree.combination.tree_learner import TreeLearner
from combitree.combination.view import OutputView
from combitree.data.targets import encode_labels
from combitree.drawing import style
from combitree.drawing.charts import Entry, chart, finish, symbol
from combitree.plot.combiners import combiner_of
from combitree.plot.features import Feature, most_important, pick, read_rows
from combitree.plot.grid import Grid

_MOST_POINTS = 3000
_MOST_MODELS = 10


def regions(
    model: Any,
    X: Any,
    y: Any = None,
    *,
    features: Any = None,
    shade: str | Callable[[NDArray[Any]], Any] | None = None,
    label: Any = None,
    legend: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """Map two features: the regions' borders, and the model that has most say in each.

    A model's say is its weight times the spread of its log-odds, so a timid model gains nothing.

    model: a combiner or a LocalStackingClassifier, or None for only the data and the shading.
    X: sets the ranges. The other features are held at their median or commonest category.
    y: with it, the rows are drawn too; at most 3,000 of them.
    features: two names or positions; by default the most important.
    shade: a model's name, to shade by its weight. Or a function that takes the two features'
        values, shape (points, 2), and returns a number or class probabilities for each.
    label: the class or quantile level whose weights to use; by default their mean.
    """
    combiner = None if model is None else combiner_of(model)
    source = read_rows(X, combiner)
    features = most_important(source, combiner, 2) if features is None else features
    several = isinstance(features, Iterable) and not isinstance(features, str)
    pair = [pick(source, combiner, each, "features") for each in features] if several else []
    if len(pair) != 2 or pair[0].column == pair[1].column:
        raise ValueError(f"features must be two different columns of X; got {features!r}")
    names = combiner.model_names_ if combiner else []
    if not (shade is None or callable(shade) or (isinstance(shade, str) and shade in names)):
        raise ValueError(f"shade must be None, a function or one of {names}; got {shade!r}")
    view = combiner and OutputView(combiner, label)
    is_numeric = combiner is not None and not combiner.blend_.classifies
    labelled = None if y is None or is_numeric else encode_labels(y, source.rows)
    grid = Grid(source, combiner, pair[0], pair[1], smooth=callable(shade))
    values = _function_values(shade, grid) if callable(shade) else None

    ax = chart(ax, (6.6, 4.6))
    entries: list[Entry] = []
    if values is not None:
        entries += _shade(ax, grid, values, "shading", "gray")
    elif combiner and view:
        weights = grid.map(lambda rows: view.of(combiner._weights(rows)))
        caption = view.caption.replace(" (", "\n(")
        if shade is None:
            spreads = combiner.input_spreads_  # A model saved in format 1 has none.
            heading = (
                f"largest {caption}" if spreads is None else caption.replace("weight", "most say")
            )
            say = weights if spreads is None else weights * spreads
            entries += _trust(ax, grid, say.argmax(axis=-1), combiner, heading)
        else:
            heading = f"{style.shortened(shade)}'s {caption}"
            entries += _shade(ax, grid, weights[..., names.index(str(shade))], heading, "BrBG")
    if isinstance(combiner, TreeLearner):
        colour = style.model_colour(1) if callable(shade) else style.INK  # Visible on any grey.
        borders = grid.borders(grid.map(combiner.apply))
        ax.add_collection(LineCollection(borders, colors=colour, linewidths=0.7), autolim=False)
    if labelled is not None:
        entries += _points(ax, pair, *labelled)
    elif y is not None:
        _points(ax, pair, np.array(["rows"]), np.zeros(source.rows, np.int32), style.INK)
    ax.set(xlim=grid.edges[0][[0, -1]], ylim=grid.edges[1][[0, -1]])
    pair[0].set_ticks(ax.xaxis)
    pair[1].set_ticks(ax.yaxis)
    note = "other features at\ntypical values" * grid.is_slice
    return finish(ax, pair[0].title(), pair[1].title(), entries if legend else [], note)


def _function_values(function: Callable[[NDArray[Any]], Any], grid: Grid) -> NDArray[np.float64]:
    points = grid.points()
    values = np.asarray(function(points), np.float64)
    if values.shape not in ((len(points),), (len(points), 2)) or not np.isfinite(values).any():
        raise ValueError(
            f"shade must return a finite number, or two classes' probabilities, for each of "
            f"{len(points)} points; got shape {values.shape}. With more classes, return one column"
        )
    return values.reshape(*grid.shape, -1)[..., -1]


def _trust(
    ax: Axes, grid: Grid, best: NDArray[np.intp], combiner: Combiner, heading: str
) -> list[Entry]:
    names = combiner.model_names_
    colours = [style.tint(style.model_colour(k), 0.45) for k in range(len(names))]
    _mesh(ax, grid, best, ListedColormap(colours), Normalize(-0.5, len(names) - 0.5))
    models, cells = np.unique(best, return_counts=True)
    listed = np.sort(models[np.argsort(-cells, kind="stable")[:_MOST_MODELS]])
    entries: list[Entry] = [(Patch(color=colours[k]), style.shortened(names[k])) for k in listed]
    return [(None, heading), *entries]


def _shade(
    ax: Axes, grid: Grid, values: NDArray[np.float64], heading: str, palette: str
) -> list[Entry]:
    finite = values[np.isfinite(values)]
    least, most = float(finite.min()), float(finite.max())
    if palette == "BrBG":  # As in the table of weights, zero is white.
        norm = Normalize(*np.array([-1.25, 1.25]) * (max(-least, most) or 1))
    else:
        least, most = min(least, 0), max(most, 1)
        norm = Normalize(least, most)
    _mesh(ax, grid, values, colormaps[palette], norm)
    ticks = np.asarray(MaxNLocator(5).tick_values(least, most))
    ticks = ticks[(ticks >= least) & (ticks <= most)] if least < most else np.array([most])
    entries: list[Entry] = [(None, heading)]
    for tick in ticks[::-1]:
        patch = Patch(
            facecolor=colormaps[palette](norm(tick)), edgecolor=style.MUTED, linewidth=0.4
        )
        entries.append((patch, f"{tick:z.4g}".replace("-", "\N{MINUS SIGN}")))
    return entries


def _mesh(ax: Axes, grid: Grid, values: NDArray[Any], palette: Any, norm: Normalize) -> None:
    # As vectors, the cells would show seams in a PDF and take megabytes.
    ax.pcolormesh(*grid.edges, values, cmap=palette, norm=norm, rasterized=True)


def _points(
    ax: Axes, pair: list[Feature], classes: NDArray[Any], codes: NDArray[np.int32], colour: str = ""
) -> list[Entry]:
    """Two classes are black and white, as in the shading. More have shapes and colours."""
    rng = np.random.default_rng(0)
    rows = rng.permutation(len(codes))[:_MOST_POINTS]
    x, y = (
        feature.positions[rows] + bool(feature.labels) * rng.uniform(-0.35, 0.35, len(rows))
        for feature in pair
    )
    most, size = style.MOST_GROUPS + 1, float(np.clip(9000 / len(rows), 8, 20))
    entries: list[Entry] = [(None, "class")]
    for code, label in enumerate(classes[:most]):
        is_rest = code == most - 1 and len(classes) > most
        own = codes[rows] >= code if is_rest else codes[rows] == code
        marker, fill = style.MARKERS[code], colour or style.group_colour(code)
        if len(classes) == 2:
            marker, fill = "o", (style.INK, "white")[code]
        edge = style.ink_on(fill)
        ax.scatter(x[own], y[own], size, fill, marker=marker, ec=edge, lw=0.35, zorder=3)
        name = f"{len(classes) - code} others" if is_rest else style.shortened(label)
        entries.append((symbol(marker, fill), name))
    return entries
