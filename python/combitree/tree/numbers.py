"""How thresholds and other numbers are written."""

import math
from dataclasses import replace
from typing import NamedTuple

from combitree import _core
from combitree.data.options import thread_count
from combitree.data.schema import Schema

_TYPED_DIGITS = 10  # A number with no more digits was written so on purpose.
_FLOAT32_STEPS = 2.0**-22  # Two of them, as a share of the number.


class Bound(NamedTuple):
    """x <= threshold, written as x < number if it is `strict`, and else as x <= number."""

    number: float
    strict: bool = False


def fitted_schema(
    schema: Schema, structure: _core.Tree, table: _core.Table, n_jobs: int | None = None
) -> Schema:
    """With what the training rows in `table` say about how to print the tree."""
    times = [feature for feature, _ in schema.times]
    rounded, gaps = _core.rounding_of(structure, table, times, thread_count(n_jobs))
    return replace(schema, rounded=tuple(rounded), gaps=tuple(gaps))


def exact_bound(threshold: float) -> Bound:
    """Readers store x < t as x <= the double before t."""
    after = math.nextafter(threshold, math.inf) + 0.0
    if _is_typed(after) and after < math.inf and (not after or not _is_typed(threshold)):
        return Bound(after, strict=True)
    return Bound(threshold)


def short_bound(threshold: float) -> Bound:
    """For a tree whose rows are unknown: the shortest number that single precision would hardly
    tell from the threshold. A row that has just that number goes the way that is printed."""
    exact = exact_bound(threshold)
    if _is_typed(exact.number):
        return exact
    near = min(abs(threshold) * _FLOAT32_STEPS + 2.0**-149, 0.25)
    number, digits = 0.0, 6  # Rounding to six digits also finds any shorter number that near.
    while abs(number - threshold) > near:
        number, digits = float(f"{threshold:.{digits}g}"), digits + 1
    return Bound(number, number > threshold)


def full_text(number: float) -> str:
    """As many digits as tell it from every other double."""
    return repr(float(number) + 0.0).removesuffix(".0")


def number_text(number: float) -> str:
    """Six digits, and more where the whole part needs them."""
    return f"{number:.1f}".removesuffix(".0") if 1e5 <= abs(number) < 1e15 else f"{number:.6g}"


def _is_typed(number: float) -> bool:
    return float(f"{number:.{_TYPED_DIGITS}g}") == number or (
        number % 1 == 0 and abs(number) < 1e15
    )
