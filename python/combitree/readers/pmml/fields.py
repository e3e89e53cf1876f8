"""A file's columns, and fields: the functions of one column that predicates read.

cell   what a column holds in one row: a number, a category's label, OTHER, or None if missing.
value  what a field makes of a cell: a number, text, OTHER, or None if missing.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from combitree.data.labels import label_text
from combitree.readers.pmml.elements import Element
from combitree.readers.thresholds import as_float32, below, float32_edge, last_where

NUMBERS = ("double", "float", "integer")
TYPES = (*NUMBERS, "string", "boolean")
OTHER = object()  # A category that the file never names.


class InvalidValue(Exception):
    """A field has no value for the cell, as a logarithm has none for -1. Nor has the model."""


@dataclass(eq=False)
class Column:
    """A DataField. Booleans are the numbers 0 and 1."""

    element: Element
    data_type: str
    categorical: bool
    declared: list[str]  # The valid categories. If there are none, all are valid.
    mentioned: set[str] = field(default_factory=set)  # Filled as the predicates are read.

    @cached_property
    def codes(self) -> dict[str, int]:
        """Ask only once all predicates are read."""
        return {label: code for code, label in enumerate(sorted(self.declared or self.mentioned))}


@dataclass(frozen=True, eq=False, slots=True)
class Field:
    """A column as one model sees it, or something computed from it.

    at: the value for a cell. It may raise InvalidValue.
    cuts: for some levels, the numbers t at which the column's x <= t and x > t may differ in
        whether the value is at most a level, is missing or is invalid, or in a value that is text.
    mention: is told what values the field is compared with, to learn the column's categories.
    rising: the value never falls as a numeric cell rises, so that each level has just one cut.
    partial: a cell that is present may have a missing value.
    computed: its values are not the column's own.
    invalid: the invalidValueTreatment, for categories that are not declared.
    ranks: the order of an ordinal field's values.
    slopes: bounds on how fast it rises with a numeric cell, if they are known.
    size: the steps that a value takes to compute.
    """

    column: Column
    data_type: str
    at: Callable[[Any], Any]
    cuts: Callable[[Sequence[float]], Sequence[float]]
    mention: Callable[[Iterable[Any]], None]
    rising: bool = False
    partial: bool = False
    computed: bool = False
    invalid: str = "asIs"
    ranks: dict[str, int] | None = None
    size: int = 1
    slopes: tuple[float, float] | None = None

    def literal(self, text: str, element: Element) -> Any:
        """A value from the file, as it is compared with this field's."""
        return typed(text, self.data_type, element)

    def among(self, texts: Iterable[str], element: Element) -> list[Any]:
        """The same for values that the field may equal."""
        values = [constant(text, self.data_type, element) for text in texts]
        self.mention(values)
        return [as_float32(float(v)) for v in values] if self.data_type == "float" else values

    def filled(self, value: Any) -> "Field":
        """With `value` where it would be missing."""
        at = self.at
        return replace(
            self,
            at=lambda cell: value if (own := at(cell)) is None else own,
            partial=False,
            size=self.size + 1,
        )

    def missing_where(self, drops: Callable[[Any], bool], levels: Sequence[float]) -> "Field":
        """Missing for the values that it `drops`, which changes only past `levels`."""

        def at(cell: Any) -> Any:
            value = self.at(cell)
            return None if value is None or drops(value) else value

        def cuts(own: Sequence[float]) -> Sequence[float]:
            return self.cuts([*own, *levels])

        size = self.size + 1
        return replace(self, at=at, cuts=cuts, rising=False, partial=True, size=size, slopes=None)

    def stepped(
        self, data_type: str, step: Callable[[Any], Any], levels: Sequence[float], partial: bool
    ) -> "Field":
        """`step` of each value, missing ones too. Among numbers it changes only past `levels`."""
        at, cuts = self.at, self.cuts(levels)
        return Field(
            self.column,
            data_type,
            lambda cell: step(at(cell)),
            lambda _: cuts,
            lambda _: None,
            partial=self.partial or partial,
            computed=True,
            invalid=self.invalid,
            size=self.size + 1,
        )

    def curved(
        self,
        data_type: str,
        curve: Callable[[float], float],
        breaks: Sequence[float] | None = None,
        inverse: Callable[[float], float] = lambda _: math.nan,
    ) -> "Field":
        """`curve` of each number, which gives NaN where it is invalid.

        breaks: the ascending ends of the stretches on which it only rises or only falls, or None
            if it rises throughout.
        inverse: a guess at where it crosses a level.
        """
        inner_at, inner_cuts = self.at, self.cuts
        tops = [*(breaks or ()), math.inf]
        lows = [-math.inf, *(math.nextafter(top, math.inf) for top in tops[:-1])]
        stretches = [(a, b, curve(a), curve(b)) for a, b in zip(lows, tops, strict=True) if a <= b]

        def at(cell: Any) -> float | None:
            if (value := inner_at(cell)) is None:
                return None
            if value is OTHER or math.isnan(value := curve(value)):
                raise InvalidValue
            return float(value)

        def crossing(level: float, low: float, top: float, first: float, last: float) -> float:
            if (starts := first <= level) == (last <= level):
                return top if starts else below(low)
            return last_where(lambda x: (curve(x) <= level) == starts, low, top, inverse(level))

        def cuts(levels: Sequence[float]) -> Sequence[float]:
            found = [crossing(level, *stretch) for level in levels for stretch in stretches]
            return inner_cuts(list({*found, *breaks}) if breaks else found)

        rising = self.rising and breaks is None
        return replace(
            self,
            data_type=data_type,
            at=at,
            cuts=cuts,
            rising=rising,
            size=self.size + 1,
            slopes=None,
        )

    def narrowed(self) -> "Field":
        """Cast to float."""
        cast, at = self.curved("float", as_float32, None, float32_edge), self.at
        if not self.column.categorical:
            return replace(cast, slopes=self.slopes)
        return replace(cast, at=lambda cell: OTHER if at(cell) is OTHER else cast.at(cell))


def constant(text: str, data_type: str, element: Element) -> str | float:
    """A value from the file: text for a string field, and else a number."""
    if data_type == "string":
        return text
    if data_type == "boolean":
        text = {"true": "1", "false": "0"}.get(text.strip().lower(), text)
    return element.number(text)


def typed(text: str, data_type: str, element: Element) -> Any:
    """The same, and rounded if it is a float."""
    if data_type == "float":
        return as_float32(element.number(text))
    return constant(text, data_type, element)


def around(values: Iterable[Any]) -> list[float]:
    """The levels that tell each number among `values` from its neighbours."""
    return [end for value in values if isinstance(value, float) for end in (below(value), value)]


def declared_values(element: Element, kind: str = "valid") -> list[str]:
    values = element.all("Value")
    return [value["value"] for value in values if value.get("property", "valid") == kind]


def ranks_of(element: Element) -> dict[str, int] | None:
    if element.get("optype") != "ordinal":
        return None
    return {label: rank for rank, label in enumerate(declared_values(element))}


def field_of(column: Column) -> Field:
    """The column's own values."""

    def mention(values: Iterable[Any]) -> None:
        if column.categorical:
            column.mentioned.update(map(label_text, values))

    def as_number(cell: Any) -> Any:
        return float(cell) if isinstance(cell, str) else cell

    def as_truth(cell: Any) -> float | None:
        return None if cell is None else float(cell > 0.5)

    kind = column.data_type
    if kind == "boolean":
        return Field(column, kind, as_truth, lambda _: (0.5,), mention)
    if column.categorical:
        at = (lambda cell: cell) if kind == "string" else as_number
        own = Field(column, kind, at, lambda _: (), mention, ranks=ranks_of(column.element))
    else:
        own = Field(
            column,
            kind,
            lambda cell: cell,
            lambda levels: levels,
            mention,
            rising=True,
            slopes=(1, 1),
        )
    return own.narrowed() if kind == "float" else own
