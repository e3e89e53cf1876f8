"""PMML's built-in functions, applied to constants and to fields of one column."""

import math
import operator
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, Self

import numpy as np

from combitree.readers.pmml.elements import Element
from combitree.readers.pmml.fields import OTHER, TYPES, Field, InvalidValue, around, typed
from combitree.readers.refusals import excerpt
from combitree.readers.thresholds import below

ORDERS = {
    "lessThan": operator.lt,
    "lessOrEqual": operator.le,
    "greaterThan": operator.gt,
    "greaterOrEqual": operator.ge,
}
_AT_ZERO = (below(0.0), 0.0)
# The function, and the ends of the stretches on which it only rises or only falls.
_CURVES: dict[str, tuple[Any, Sequence[float] | None]] = {
    "ln": (np.log, _AT_ZERO),
    "log10": (np.log10, _AT_ZERO),
    "ln1p": (np.log1p, (below(-1.0), -1.0)),
    "sqrt": (np.sqrt, _AT_ZERO),
    "abs": (np.abs, _AT_ZERO),
    "exp": (np.exp, None),
    "expm1": (np.expm1, None),
    "floor": (np.floor, None),
    "ceil": (np.ceil, None),
}
_ARITHMETIC = ("+", "-", "*", "/", "min", "max", "pow")
_TESTS = ("equal", "notEqual", "isIn", "isNotIn", "isMissing", "isNotMissing", "not", *ORDERS)
_REACH = 1e30  # A sum is held within this, so that it never adds infinities of both signs.


class Constant(NamedTuple):
    text: str
    data_type: str
    value: Any

    @classmethod
    def of(cls, element: Element) -> Self:
        text = element.text
        if element.get("missing") == "true":
            return cls(text, "integer", None)  # The type that gives way to any other.
        number = re.fullmatch(r"\s*[-+]?(?:(\d+)|[\d.]+(?:[eE][-+]?\d+)?)\s*", text)
        implied = "string" if not number else "integer" if number[1] else "double"
        data_type = element.choice("dataType", implied, *TYPES)
        return cls(text, data_type, typed(text, data_type, element))


Operand = Field | Constant


def applied(step: Element, operands: list[Operand]) -> Field:
    name = step.required("function", *_ARITHMETIC, *_CURVES, *_TESTS, "if", "threshold")
    step.choice("invalidValueTreatment", "returnInvalid")
    fields = [operand for operand in operands if isinstance(operand, Field)]
    one_column = len({field.column for field in fields}) == 1
    slopes = _slopes_of_sum(operands) if name == "+" and one_column else None
    if not one_column or (len(fields) > 1 and name != "if" and not slopes):
        names = " and ".join(excerpt(field.column.element["name"]) for field in fields[:2])
        raise step.fault(
            f"applies {name!r} to {names or 'constants alone'}, which is not supported; a split "
            "must be on one column. Compute the feature before the model, as a column of its own"
        )
    if name == "if":
        found = _chosen(step, operands)
    elif slopes:
        found = _summed(fields[0], fields[1], slopes)
    elif name == "threshold":
        found = replace(_tested(step, "greaterThan", fields[0], operands), data_type="double")
    elif name in _TESTS:
        found = _tested(step, name, fields[0], operands)
    else:
        found = _computed(step, name, fields[0], operands)
    for attribute in ("mapMissingTo", "defaultValue"):
        if attribute in step.attributes:
            if attribute == "mapMissingTo" and name in ("if", "isMissing", "isNotMissing"):
                raise step.fault(f"has a mapMissingTo on {name!r}, which is not supported")
            found = found.filled(found.literal(step[attribute], step))
    return found


def require_numbers(step: Element, source: Field) -> None:
    if source.data_type == "string":
        raise step.fault("takes text for a number")
    if source.column.categorical and not (source.column.declared or source.computed):
        raise step.fault("takes categories that are not listed for numbers, which is not supported")


def _common_type(operands: Iterable[Operand]) -> str:
    kinds = {operand.data_type for operand in operands}
    return next(k for k in ("string", "double", "float", "boolean", "integer") if k in kinds)


def _computed(step: Element, name: str, source: Field, operands: list[Operand]) -> Field:
    require_numbers(step, source)
    numbers = [operand.value for operand in operands if isinstance(operand, Constant)]
    if len(numbers) != (name not in _CURVES) or not all(
        isinstance(number, float) and math.isfinite(number) for number in numbers
    ):
        wanted = "one field" if name in _CURVES else "a field and a finite number"
        raise step.fault(f"must apply {name!r} to {wanted}")
    data_type = _common_type(operands)
    if name == "/" and data_type == "integer":
        raise step.fault("divides integers, which scoring engines round differently")
    if name in _CURVES:
        function, breaks = _CURVES[name]
        found = source.curved("double", _quiet(function), breaks)
        if name not in ("abs", "floor", "ceil") and data_type != "float":
            data_type = "double"
    else:
        found = source.curved("double", *_with_number(name, numbers[0], operands[0] is source))
    slopes = source.slopes and _slopes(name, source.slopes, numbers)
    found = replace(
        found, data_type=data_type, computed=True, mention=lambda _: None, slopes=slopes
    )
    return found.narrowed() if data_type == "float" else found


def _slopes(name: str, inner: tuple[float, float], numbers: list[float]) -> Any:
    if name == "abs":
        return -max(map(abs, inner)), max(map(abs, inner))
    if name == "*":
        return tuple(sorted(slope * numbers[0] for slope in inner))
    return inner if name == "+" else None


def _slopes_of_sum(operands: list[Operand]) -> tuple[float, float] | None:
    """For two fields whose sum must rise, as does x + |x| / 100000, which precedes binning."""
    bounds = [each.slopes for each in operands if isinstance(each, Field) and each.slopes]
    if len(bounds) != 2 or len(operands) != 2:
        return None
    least, most = map(sum, zip(*bounds, strict=True))
    return (least, most) if least > 0 else None


def _summed(first: Field, second: Field, slopes: tuple[float, float]) -> Field:
    def curve(x: float) -> Any:
        held = min(max(x, -_REACH), _REACH)
        return first.at(held) + second.at(held)

    cells = Field(first.column, "double", lambda x: x, lambda cuts: cuts, first.mention, True)
    found, size = cells.curved("double", curve, None, float), 1 + first.size + second.size
    found = replace(found, computed=True, slopes=slopes, size=size)
    if None not in (fillers := [first.at(None), second.at(None)]):
        found = found.filled(sum(fillers))
    return found.narrowed() if _common_type([first, second]) == "float" else found


def _with_number(name: str, c: float, field_first: bool) -> tuple[Any, ...]:
    """A function of x and c, or of c and x, as the arguments of Field.curved."""
    if name == "+":
        return lambda x: x + c, None, lambda y: y - c
    if name == "-":
        if field_first:
            return lambda x: x - c, None, lambda y: y + c
        return lambda x: c - x, (), lambda y: c - y
    if name == "*":
        return lambda x: x * c if c else 0.0, None if c >= 0 else (), lambda y: y / (c or 1)
    if name == "/" and field_first and c:
        return lambda x: x / c, None if c > 0 else (), lambda y: y * c
    if name in ("min", "max"):
        return lambda x: (min if name == "min" else max)(x, c), None, float
    function = np.divide if name == "/" else np.power
    curve = _quiet(lambda x: function(x, c) if field_first else function(c, x))
    if name == "pow" and not c.is_integer():  # IEEE gives a power of -inf a value.
        return lambda x: math.nan if field_first and x < 0 else curve(x), _AT_ZERO
    return curve, _AT_ZERO


def _quiet(function: Callable[[float], Any]) -> Callable[[float], float]:
    def curve(x: float) -> float:
        with np.errstate(all="ignore"):
            return float(function(x))

    return curve


def _tested(step: Element, name: str, source: Field, operands: list[Operand]) -> Field:
    constants = [operand for operand in operands if isinstance(operand, Constant)]
    unary, listed = name.endswith(("Missing", "not")), name.endswith("In")
    if operands[0] is not source or not (listed or len(constants) == (not unary)):
        raise step.fault(f"must apply {name!r} to a field{', and then a constant' * (not unary)}")
    if name.endswith("Missing"):
        wanted = name == "isMissing"
        found = source.stepped("boolean", lambda x: float((x is None) == wanted), (), False)
        return replace(found, partial=False)
    if name in ORDERS:
        require_numbers(step, source)
    common = replace(source, data_type=_common_type(operands))
    if (common.data_type == "string") != (source.data_type == "string"):
        common = source
    values = [0.0] if name == "not" else common.among([c.text for c in constants], step)

    def truth(x: Any) -> float | None:
        if x is None:
            return None
        if name not in ORDERS:
            return float((x in values) == (name in ("equal", "isIn", "not")))
        if x is OTHER:
            raise InvalidValue
        return float(ORDERS[name](x, values[0]))

    return source.stepped("boolean", truth, around(values), False)


def _chosen(step: Element, operands: list[Operand]) -> Field:
    if len(operands) not in (2, 3) or not isinstance(test := operands[0], Field):
        raise step.fault("must apply 'if' to a test of a field, and to one or two results")
    results = [*operands[1:], Constant("", "integer", None)][:2]
    fields = [result for result in results if isinstance(result, Field)]
    given = [r for r in results if isinstance(r, Field) or r.value is not None]
    if test.data_type != "boolean" or len({r.data_type == "string" for r in given}) != 1:
        raise step.fault("must apply 'if' to a truth value, and to results of one type")

    def at(cell: Any) -> Any:
        if (truth := test.at(cell)) is None:
            return None
        result = results[not truth]
        return result.at(cell) if isinstance(result, Field) else result.value

    def cuts(levels: Sequence[float]) -> Sequence[float]:
        return list({*test.cuts((0.5,)), *(cut for field in fields for cut in field.cuts(levels))})

    def mention(values: Iterable[Any]) -> None:
        for field in fields:
            field.mention(values)

    size = 1 + test.size + sum(field.size for field in fields)
    data_type = _common_type(given)
    return Field(
        test.column, data_type, at, cuts, mention, False, True, True, test.invalid, None, size
    )
