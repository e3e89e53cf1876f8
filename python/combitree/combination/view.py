"""Which class or quantile level a picture shows."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from combitree.data.labels import label_text
from combitree.drawing.style import shortened, signed


class OutputView:
    """One class's or level's weights or, with no label, their mean."""

    def __init__(self, combiner: Any, label: Any) -> None:
        self._outputs = outputs = combiner._outputs()
        self._per_spread = not outputs.classifies and combiner.intercept_per_spread_
        self.labels = [] if outputs.labels is None else list(map(label_text, outputs.labels))
        self.index = None if label is None else outputs.place_of(label)
        if label is not None and self.index is None:
            raise ValueError(f"label must be None or one of {self.labels[:20]}; got {label!r}")
        self.noun, self.caption = "class" if outputs.classifies else "level", "weight"
        self.has_several = not outputs.takes_one_column  # Two classes share their weights.
        if self.has_several:
            one = f"{self.noun} {shortened(label)}"
            self.caption += f" ({f'mean over {outputs.noun}' if label is None else one})"

    def of(self, weights: NDArray[np.float64]) -> NDArray[np.float64]:
        """Drops the last axis, which is the outputs'."""
        if self.index is None or not self.has_several:
            return weights.mean(axis=-1)
        return weights[..., self.index]

    def intercept_column(self, intercepts: NDArray[np.float64]) -> tuple[list[str], list[str]]:
        """A heading and cells, for (regions, outputs) intercepts."""
        if not self._outputs.classifies:
            cells = [f"{v:+z.3g}".replace("-", "\N{MINUS SIGN}") for v in self.of(intercepts)]
            return ["intercept", *["in spreads"] * self._per_spread], cells
        if not self.has_several:
            favoured = shortened(self.labels[1])
            return ["intercept"], [f"{signed(v, '+')} for {favoured}" for v in intercepts[:, 0]]
        shown = intercepts.argmax(axis=1) if self.index is None else [self.index] * len(intercepts)
        return ["largest"] * (self.index is None) + ["intercept"], [
            f"{signed(row[c], '+')} for {shortened(self.labels[c])}"
            for row, c in zip(intercepts, shown, strict=True)
        ]
