"""The one place where labels and categories are matched.

A label that has been through a CSV file or another library often comes back respelled: "01001" as
1001, "1" as 1.0, "true" as True. Two spellings match if they are the same text, or else the same
number or truth value.
"""

from collections.abc import Iterable
from decimal import Decimal, InvalidOperation
from functools import cached_property
from typing import Any

import numpy as np

_TRUTH = {"true": Decimal(1), "false": Decimal(0)}


def label_text(label: Any) -> str:
    """The text under which a label is stored and printed."""
    if isinstance(label, float | np.floating) and float(label).is_integer():
        return str(int(label))
    return label.decode(errors="backslashreplace") if isinstance(label, bytes) else str(label)


def is_missing(cell: Any) -> bool:
    try:
        return cell is None or bool(cell != cell)
    except TypeError:  # pandas.NA has no truth value.
        return True


def value_of(label: Any) -> Decimal | None:
    """The number or truth value that a label spells, if any."""
    text = label_text(label).strip().lower()
    if text in _TRUTH or text[:1] not in "0123456789+-." or "_" in text:
        return _TRUTH.get(text)
    try:
        number = Decimal(text)
    except InvalidOperation:
        return None
    return number if number.is_finite() else None


class LabelIndex:
    """Finds labels among known ones. `owner` says in messages where they come from."""

    def __init__(self, known: Iterable[Any], owner: str) -> None:
        self.texts, self._owner = [label_text(label) for label in known], owner
        self._by_text = {text: place for place, text in enumerate(self.texts)}

    def find(self, label: Any) -> int | None:
        """The label's position, or None. Raises if it could stand for several."""
        exact = self._by_text.get(label_text(label))
        if exact is not None and isinstance(label, str | bytes | bool | np.bool_):
            return exact
        value = value_of(label)
        alike = [] if value is None else self._by_value.get(value, [])
        if len(alike) > 1 and not isinstance(label, str | bytes):
            # A number has lost its spelling, but it was never a word if there is a numeral.
            alike = [p for p in alike if self.texts[p].strip().lower() not in _TRUTH] or alike
        if len(alike) > 1:
            spellings = " or ".join(repr(self.texts[place]) for place in alike[:3])
            raise ValueError(
                f"{self._owner} has {label_text(label)}, which may stand for {spellings}; "
                "keep it as text, spelled as it was in fit"
            )
        return alike[0] if alike else exact

    @property
    def has_values(self) -> bool:
        """True if some known label spells a number or a truth value."""
        return bool(self._by_value)

    @cached_property
    def _by_value(self) -> dict[Decimal, list[int]]:
        places: dict[Decimal, list[int]] = {}
        for place, text in enumerate(self.texts):
            if (value := value_of(text)) is not None:
                places.setdefault(value, []).append(place)
        return places
