"""The forest plot of a meta-analysis, with a block for each leaf."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from combitree.drawing import style
from combitree.drawing.charts import chart, finish, room_in, symbol
from combitree.evidence.sites import SiteReport, value_text

_MOST_LINES = 400
_ODD = style.group_colour(3)


def sites(report: SiteReport, *, leaves: list[int] | None = None, ax: Axes | None = None) -> Axes:
    """Draw each site's rate or mean in each leaf, above a diamond for the pooled interval.

    report: what `compare_sites` returned.
    leaves: the numbers of the leaves to draw; by default all.
    """
    if not isinstance(report, SiteReport):
        raise TypeError(f"report must come from compare_sites; got {type(report).__name__}")
    known = {leaf.leaf: leaf for leaf in report.leaves}
    if leaves is not None and (not len(leaves) or not set(leaves) <= known.keys()):
        raise ValueError(f"leaves must be some of {list(known)[:40]}; got {leaves!r}")
    shown = [known[number] for number in (known if leaves is None else leaves)]
    lines = sum(len(leaf.sites) + len(leaf.withheld) + 2.6 for leaf in shown)
    if lines > _MOST_LINES:
        raise ValueError(
            f"that takes {lines:.0f} lines, and the limit is {_MOST_LINES}; give fewer leaves="
        )
    ax = chart(ax, (8.5, 1 + 0.17 * lines))
    size = min(8.5, 0.75 * room_in(ax)[1] / lines)
    text = {
        "fontsize": size,
        "va": "center",
        "transform": ax.get_yaxis_transform(),
        **style.LITERAL,
    }
    most = max((own.rows for leaf in shown for own in leaf.sites.values()), default=1)
    outcomes, names, y = {leaf.outcome for leaf in shown}, {}, 0.0
    for leaf in shown:
        ax.axhspan(y - 0.55, y + 0.55, color=style.STRIPE, lw=0)
        heading = f"{leaf.leaf}: {style.typeset(leaf.rule)}"
        heading += f" (rate of {leaf.outcome})" * (len(outcomes) > 1)
        ax.text(0.005, y, style.shortened(heading, 85), **text)
        top = y + 0.55
        for site, own in leaf.sites.items():
            y += 1
            names[y], colour = site, _ODD if site in report.odd_sites else style.INK
            ax.plot([own.low, own.high], [y, y], color=colour, lw=0.9)
            marker = "o" if site in report.odd_sites else "s"
            ax.plot(
                own.value,
                y,
                marker,
                color=colour,
                ms=size * (0.25 + 0.55 * np.sqrt(own.rows / most)),
            )
        for site in leaf.withheld:
            y += 1
            names[y] = site
            ax.text(0.005, y, "withheld", color=style.MUTED, **text)
        y += 1
        names[y] = f"pooled, I² {leaf.i2:.0%}" if leaf.rows else "no rows"
        if leaf.rows:
            corners = [leaf.low, leaf.value, leaf.high, leaf.value], y + np.array([0, -0.4, 0, 0.4])
            ax.fill(*corners, color=style.group_colour(0), lw=0.5)
            ax.plot([leaf.value] * 2, [top, y], color=style.MUTED, lw=0.6, ls=":")
            ax.text(1.01, y, value_text(leaf, leaf), **text)
        y += 1.6
    ax.set_yticks(
        list(names), list(map(style.shortened, names.values())), size=size, **style.LITERAL
    )
    ax.tick_params(axis="y", length=0)
    ax.set_ylim(y - 0.8, -0.55)
    label = "mean"
    if outcomes != {None}:
        ax.xaxis.set_major_formatter(PercentFormatter(1))
        label = (
            f"rate of {style.shortened(str(shown[0].outcome))}" if len(outcomes) == 1 else "rate"
        )
    finish(ax, f"{label}, with {report.level * 100:g}% intervals", "", [])
    if report.odd_sites:
        key: tuple[Any, str] = symbol("o", _ODD), "differs by more than its size explains"
        ax.legend(
            [key[0]],
            [key[1]],
            loc="lower right",
            bbox_to_anchor=(1, 1),
            frameon=False,
            fontsize=size,
        )
    return ax
