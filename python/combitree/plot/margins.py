"""A comparison's table, with each margin's interval drawn."""

import math

from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter, MaxNLocator

from combitree.drawing import columns, style
from combitree.drawing.sketch import LINE, SMALL, Sketch
from combitree.evidence.comparison import Comparison, RegionResult, wrapped_rule

_MOST_REGIONS, _MOST_MODELS = 40, 8
_RULE_WIDTH, _RULE_LINES = 40, 10
_AXIS = 150.0


def comparison(report: Comparison, *, ax: Axes | None = None) -> Axes:
    """Draw each region's losses, and the best model's margin with its interval.

    report: from `compare`. Its 40 largest regions and 8 best models are drawn.
    ax: where to draw, scaled to fit; by default a new figure of the size that the table needs.
    """
    if not isinstance(report, Comparison):
        raise TypeError(f"report must be what compare returns; got {type(report).__name__}")
    regions, models = report.regions, report.models
    largest = sorted(range(len(regions)), key=lambda i: -regions[i].rows)[:_MOST_REGIONS]
    lines = [regions[i] for i in sorted(largest)] + report._lines()[len(regions) :]
    winners, overall = {line.winner for line in lines}, report.overall.losses
    ranked = sorted(models, key=lambda m: (m not in winners, math.isnan(overall[m]), overall[m]))
    colours = {name: style.model_colour(k) for k, name in enumerate(models)}

    sketch, headings = Sketch(), report._headings()
    cells = list(zip(*map(report._cells, lines), strict=True))
    rules = [_wrapped(line.rule) for line in lines]
    table = [
        columns.Column(
            ["region"],
            max(sketch.width("region", *rule) for rule in rules),
            lambda row, x, y: sketch.text(x, y, *rules[row]),
        )
    ]
    for place in (1, 2):
        texts = [style.shortened(cell) for cell in cells[place]]
        table.append(
            columns.text_column(sketch, style.wrapped(headings[place], 10, 2), texts, "right")
        )
    for k, name in enumerate(models):
        if name in ranked[:_MOST_MODELS]:
            won = [line.winner == name for line in lines]
            table.append(_loss_column(sketch, name, cells[3 + k], won, colours[name]))
    table.append(columns.text_column(sketch, ["winner"], [style.shortened(c) for c in cells[-3]]))
    table.append(_margin_column(sketch, lines, colours, ["margin, with its", headings[-1]]))

    top, rows = columns.heading_height(table), []
    for row, rule in enumerate(rules):
        height = max(columns.ROW, len(rule) * LINE + 6)
        rows.append(top + height / 2)
        if row % 2:
            width = sum(column.width + 10 for column in table) - 10
            sketch.box(0, rows[-1], width, height, style.STRIPE)
        top += height
    columns.draw_columns(sketch, table, 0, rows)
    left_out = [
        f"{count:,} {noun} are not shown."
        for count, noun in (
            (len(regions) - _MOST_REGIONS, "smaller regions"),
            (len(models) - _MOST_MODELS, "worse models"),
        )
        if count > 0
    ]
    sketch.footnote(" ".join([f"{report._title()}.", *report._notes(), *left_out]))
    return sketch.draw(ax)


def _wrapped(rule: str) -> list[str]:
    lines = wrapped_rule(style.typeset(style.shortened(rule, len(rule))), _RULE_WIDTH)
    if len(lines) > _RULE_LINES:
        lines[_RULE_LINES // 2 : 1 - _RULE_LINES // 2] = ["…"]
    return lines


def _loss_column(
    sketch: Sketch, name: str, cells: tuple[str, ...], won: list[bool], colour: str
) -> columns.Column:
    heading = style.wrapped(name, 12, 2)
    width = max(sketch.width(*heading), sketch.width(*cells, bold=True))

    def draw_cell(row: int, x: float, y: float) -> None:
        sketch.text(x + width, y, cells[row], align="right", bold=won[row])

    return columns.Column(heading, width, draw_cell, colour, "right")


def _margin_column(
    sketch: Sketch, lines: list[RegionResult], colours: dict[str, str], heading: list[str]
) -> columns.Column:
    ends = [end for line in lines for end in (line.low, line.high) if math.isfinite(end)]
    least, most = min([0, *ends]), max([0, *ends]) or 1
    ticks = [t for t in MaxNLocator(4).tick_values(least, most) if least <= t <= most]

    def draw_cell(row: int, x: float, y: float) -> None:
        def at(value: float) -> float:
            return x + 8 + (_AXIS - 16) * (value - least) / (most - least)

        line = lines[row]
        if row == len(lines) - 1:
            foot = max(sketch.bottom, y + columns.ROW / 2)
            sketch.line((at(0), 2 * LINE + 3), (at(0), foot), width=0.6)
            sketch.line((x, foot), (x + _AXIS, foot), width=0.6)
            for tick in ticks:
                sketch.line((at(tick), foot), (at(tick), foot + 3), width=0.6)
                text = EngFormatter(sep="")(tick) if most - least >= 1e3 else f"{tick:.3g}"
                text = text.replace("-", "\N{MINUS SIGN}")
                sketch.text(at(tick), foot + 9, text, align="center", size=SMALL)
        if not math.isfinite(line.low):
            sketch.text(x + _AXIS, y, "too few to tell", align="right", colour=style.MUTED)
            return
        colour = style.MUTED if line.winner is None else colours[line.winner]
        sketch.line((at(line.low), y), (at(line.high), y), colour=colour, width=1.6)
        sketch.box(at(line.margin) - 3, y, 6, 6, colour)

    return columns.Column(heading, _AXIS, draw_cell)
