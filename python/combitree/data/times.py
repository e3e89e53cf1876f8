"""Dates, times and durations. Trees split on them as seconds, and print them as they came."""

import datetime as dt
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

# "date" is a column of midnights, "time" has no zone, and "utc" came with one.
TimeKind = Literal["date", "time", "utc", "duration"]
TIME_KINDS = ("date", "time", "utc", "duration")
TIME_TYPES = (dt.date, dt.timedelta, np.datetime64, np.timedelta64)
DAY = 86_400

_WORDS = {
    "date": "dates or times without a zone",
    "time": "dates or times without a zone",
    "utc": "times with a zone",
    "duration": "durations",
}
_UNITS = (("days", DAY), ("hours", 3600), ("minutes", 60))


@dataclass(frozen=True)
class Times:
    """seconds: since 1970, or of the duration; NaN where missing."""

    seconds: NDArray[np.float64]
    kind: TimeKind

    @classmethod
    def of(cls, array: NDArray[Any], zoned: bool = False) -> "Times":
        """From datetime64 or timedelta64."""
        if array.dtype.kind == "m":
            return cls(array / np.timedelta64(1, "s"), "duration")
        # Through one unit, so that a moment has the same bits in whichever it came.
        seconds = (array.astype("M8[us]") - np.datetime64(0, "us")) / np.timedelta64(1, "s")
        return cls(seconds, "utc" if zoned else "time" if (seconds % DAY > 0).any() else "date")

    @classmethod
    def of_objects(cls, cells: Sequence[Any]) -> "Times":
        """From Python's or NumPy's own types or ISO 8601 text, with None where missing."""
        cells = [dt.datetime.fromisoformat(c.strip()) if isinstance(c, str) else c for c in cells]
        kinds = {_kind_of(cell) for cell in cells if cell is not None}
        if len(kinds) > 1:
            raise ValueError(f"it mixes {' and '.join(sorted(_WORDS[kind] for kind in kinds))}")
        if kinds == {"utc"}:
            cells = [cell and cell.astimezone(dt.UTC).replace(tzinfo=None) for cell in cells]
        unit = "m8[us]" if kinds == {"duration"} else "M8[us]"
        return cls.of(np.array(cells, unit), kinds == {"utc"})


def kind_text(kind: str) -> str:
    """The same for kinds that can stand for each other."""
    return _WORDS[kind]


def time_text(threshold: float, kind: str) -> str:
    """A threshold in seconds. That of a column of dates is the last day on its left."""
    if kind == "duration":
        fitting = (u for u in _UNITS if abs(threshold) >= u[1] and threshold * 10 % u[1] == 0)
        unit, length = next(fitting, ("seconds", 1))
        return f"{threshold / length:.15g} {unit}"
    if not abs(threshold) < 1e12:
        return f"{threshold:.6g}"
    if kind == "date":
        return str(np.datetime64(math.floor(threshold / DAY), "D"))
    text = str(np.datetime64(round(threshold * 1e6), "us")).replace("T", " ")
    return text.rstrip("0").removesuffix(".").removesuffix(":00") + " UTC" * (kind == "utc")


def _kind_of(cell: Any) -> str:
    if isinstance(cell, dt.timedelta | np.timedelta64):
        return "duration"
    if not isinstance(cell, TIME_TYPES):
        raise ValueError(f"it holds {cell!r}")
    return "time" if getattr(cell, "tzinfo", None) is None else "utc"
