"""What `compare` returns, as records, text and a table."""

import html
import math
import textwrap
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from combitree.evidence.partitions import Leaves, Segments
from combitree.evidence.scoring import CLASS_LOSSES, NUMBER_LOSSES

_RULE_WIDTH, _CONDITION_LINES, _PAGE_WIDTH = 44, 5, 100


class RegionResult(NamedTuple):
    """rows: how many were tested.
    outcome: the mean of y, the second class's rate, or for more classes {label: rate}.
    losses: each model's mean loss; NaN if it answered under half of the region's rows.
    winner: the model that is proved better than every other, or None.
    margin: how much less the model of least loss lost than the next, with bounds `low` and `high`.
    """

    rule: str
    rows: int
    outcome: float | dict[Any, float]
    losses: dict[str, float]
    winner: str | None
    margin: float
    low: float
    high: float


@dataclass(frozen=True, repr=False, eq=False)
class Comparison:
    """regions: a `RegionResult` for each.
    overall: one for all the tested rows.
    blend: for the regions of a combination tree, one for "tree" against "global blend"; else None.
    finding_rows: how many rows chose the regions, and so were not tested.
    groups: how many groups the rows of `overall` are in, or None if none were given.
    """

    regions: list[RegionResult]
    overall: RegionResult
    blend: RegionResult | None
    models: list[str]
    loss: str
    classes: NDArray[Any] | None
    level: float
    finding_rows: int
    groups: int | None
    partition: Leaves | Segments

    def apply(self, X: Any) -> NDArray[np.intp]:
        """Each row's position in `regions`."""
        return self.partition.apply(X)

    def export_text(self) -> str:
        """The table, with a note on how to read it."""
        table = [self._headings(), *map(self._cells, self._lines())]
        rules = [wrapped_rule(row[0], _RULE_WIDTH, "  ") for row in table]
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        first, lines = max(len(part) for rule in rules for part in rule), []
        for (rule, *rest), row in zip(rules, table, strict=True):
            cells = [
                cell.rjust(width) if self._is_number(place) else cell.ljust(width)
                for place, (cell, width) in enumerate(zip(row, widths, strict=True))
            ]
            lines += ["  ".join([rule.ljust(first), *cells[1:]]).rstrip(), *rest]
        notes = [textwrap.fill(note, _PAGE_WIDTH) for note in self._notes()]
        return "\n".join([self._title(), "", *lines, "", *notes])

    def __repr__(self) -> str:
        return self.export_text()

    def _repr_html_(self) -> str:
        def row(cells: list[str], tag: str, bold: str | None = None) -> str:
            parts, cells = [], [" ".join(wrapped_rule(cells[0], _RULE_WIDTH)), *cells[1:]]
            for place, cell in enumerate(cells):
                style = f"text-align: {'right' if self._is_number(place) else 'left'}"
                if bold is not None and place == 3 + self.models.index(bold):
                    style += "; font-weight: bold"
                parts.append(f'<{tag} style="{style}">{html.escape(cell)}</{tag}>')
            return f"<tr>{''.join(parts)}</tr>"

        body = "".join(row(self._cells(line), "td", line.winner) for line in self._lines())
        notes = "".join(f"<p>{html.escape(note)}</p>" for note in self._notes())
        return (
            f"<div><table><caption>{html.escape(self._title())}</caption><thead>"
            f"{row(self._headings(), 'th')}</thead><tbody>{body}</tbody></table>{notes}</div>"
        )

    @property
    def _measure(self) -> str:
        return (CLASS_LOSSES | NUMBER_LOSSES)[self.loss]

    def _lines(self) -> list[RegionResult]:
        return self.regions + [self.overall] * (len(self.regions) > 1)

    def _is_number(self, column: int) -> bool:
        return column not in (0, 3 + len(self.models))

    def _title(self) -> str:
        rows = self.overall.rows
        grouped = "" if self.groups is None else f" in {self.groups:,} groups"
        return f"Mean {self._measure} of {len(self.models)} models on {rows:,} rows{grouped}"

    def _headings(self) -> list[str]:
        if self.classes is None:
            outcome = "mean outcome"
        else:
            outcome = f"rate of {self.classes[1]}" if len(self.classes) == 2 else "commonest class"
        bounds = f"{100 * self.level:g}% interval"
        return ["region", "rows", outcome, *self.models, "winner", "margin", bounds]

    def _cells(self, line: RegionResult) -> list[str]:
        if isinstance(line.outcome, dict):
            label, rate = max(line.outcome.items(), key=lambda pair: pair[1])
            outcome = f"{label} {rate:.0%}"
        elif self.classes is None or not line.rows:
            outcome = _alike([line.outcome], 4)[0]
        else:
            outcome = f"{line.outcome:.2%}" if line.outcome < 0.01 else f"{line.outcome:.1%}"
        losses = _alike(list(line.losses.values()), 4)
        winner = "unclear" if line.winner is None else line.winner
        return [line.rule, f"{line.rows:,}", outcome, *losses, winner, *_margin(line)]

    def _notes(self) -> list[str]:
        notes = []
        if self.blend is not None:
            ours, root = _alike(list(self.blend.losses.values()), 4)
            verdict = f"the {self.blend.winner} wins" if self.blend.winner else "no clear winner"
            notes.append(
                f"The tree's blend has {self._measure} {ours}, and the global blend {root}: "
                "{}, with a margin of {} ({}).".format(verdict, *_margin(self.blend))
            )
        note = (
            "The margin is the best model's lead over the next. The intervals hold for all regions "
            f"and models at once, with {100 * self.level:g}% confidence, and a winner is named "
            "only where the interval is above 0."
        )
        if self.finding_rows:
            note += f" The regions were found on {self.finding_rows:,} other rows."
        if any(line.rows and math.isnan(sum(line.losses.values())) for line in self.regions):
            note += (
                " A dash marks a model that answered under half of a region's rows. Each line has "
                "only the rows that all its other models answered."
            )
        return [*notes, note]


def wrapped_rule(rule: str, width: int, indent: str = "") -> list[str]:
    """A line for each condition, if they do not fit on one. A long list of labels is cut short."""
    parts = [rule] if len(rule) <= width else rule.replace(" and ", f"\n{indent}and ").split("\n")
    wrapper = textwrap.TextWrapper(
        width, subsequent_indent=2 * indent, max_lines=_CONDITION_LINES, placeholder=" …"
    )
    return [line for part in parts for line in wrapper.wrap(part)]


def _margin(line: RegionResult) -> tuple[str, str]:
    if math.isnan(line.margin):
        return "-", "-"
    margin, low, high = _alike([line.margin, line.low, line.high], 2)
    return margin, f"{low} to {high}" if math.isfinite(line.low) else "too few to tell"


def _alike(numbers: list[float], digits: int) -> list[str]:
    """To the same decimal place: that of the middle one's last digit. None but 0 is shown as 0."""
    sizes = sorted(abs(number) for number in numbers if math.isfinite(number) and number) or [1]
    places = max(0, digits - 1 - math.floor(math.log10(sizes[len(sizes) // 2])))

    def text(number: float) -> str:
        if math.isnan(number) or not number:
            return "-" if number else "0"
        if places > 8 or abs(number) >= 1e12:
            return f"{number:.{digits}g}"
        return f"{number:,.{places}f}" if round(number, places) else f"{number:.1g}"

    return [text(number) for number in numbers]
