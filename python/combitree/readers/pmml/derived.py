"""DerivedFields: a column scaled, binned or encoded."""

import math
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

from combitree.readers.pmml.elements import Element
from combitree.readers.pmml.fields import (
    NUMBERS,
    OTHER,
    TYPES,
    Field,
    InvalidValue,
    around,
    ranks_of,
    typed,
)
from combitree.readers.pmml.functions import Constant, applied, require_numbers
from combitree.readers.thresholds import below

_DECLARATIONS = ("Value", "Interval", "ParameterField")
MOST_STEPS = 100  # Of one field, with those that it is defined through.


class Lookup(NamedTuple):
    """field: finds the one that an element's `field` names. functions: the DefineFunctions."""

    field: Callable[[Element], Field]
    functions: dict[str, Element]


def derived_field(element: Element, lookup: Lookup) -> Field:
    steps = [child for child in element.children if child.tag not in _DECLARATIONS]
    if len(steps) != 1:
        raise element.fault(f"must hold one expression, but holds {len(steps)}")
    wanted = element.choice("dataType", *TYPES) if "dataType" in element.attributes else None
    found = _expression(steps[0], wanted, lookup, 0)
    if isinstance(found, Constant):
        raise element.fault("is a constant, which is not supported")
    if wanted is not None and wanted != found.data_type:
        # Only a field of steps can be known to hold whole numbers.
        targets = [*NUMBERS, "boolean"] if steps[0].tag == "NormDiscrete" else ["double", "float"]
        targets += ["integer"] * (found.data_type == "boolean")
        element.choice("dataType", found.data_type, *targets * (found.data_type != "string"))
        found = found.narrowed() if wanted == "float" else replace(found, data_type=wanted)
    return replace(found, ranks=ranks) if (ranks := ranks_of(element)) else found


def span_of(interval: Element, source: Field) -> tuple[float, float]:
    """An Interval as low < x <= top."""
    closure = interval.required("closure", "openOpen", "openClosed", "closedOpen", "closedClosed")
    low = source.literal(interval.get("leftMargin", "-inf"), interval)
    top = source.literal(interval.get("rightMargin", "inf"), interval)
    is_open = closure.endswith("Open") and top < math.inf
    return below(low) if closure.startswith("closed") else low, below(top) if is_open else top


def _expression(step: Element, wanted: str | None, lookup: Lookup, depth: int) -> Field | Constant:
    """`wanted` is the type of a table's entries, if the table itself gives none."""
    if depth > MOST_STEPS // 4:
        raise step.fault(f"nests deeper than the limit of {MOST_STEPS // 4}")
    if step.tag == "Constant":
        return Constant.of(step)
    if step.tag == "Apply":
        operands = [_expression(child, None, lookup, depth + 1) for child in step.children]
        if defined := lookup.functions.get(step.get("function")):
            found = _called(step, defined, operands)
        else:
            found = applied(step, operands)
    elif step.tag == "FieldRef":
        found = lookup.field(step)
        if "mapMissingTo" in step.attributes:
            found = found.filled(found.among([step["mapMissingTo"]], step)[0])
    elif step.tag == "NormContinuous":
        found = _scaled(step, lookup.field(step))
    elif step.tag == "NormDiscrete":
        source = lookup.field(step)
        (level,) = source.among([step["value"]], step)
        found = _tabled(step, "double", source, lambda x: float(x == level), around([level]))
    elif step.tag in ("Discretize", "MapValues"):
        data_type = step.choice("dataType", wanted or "string", *TYPES)
        found = (_binned if step.tag == "Discretize" else _encoded)(step, data_type, lookup)
    else:
        raise step.fault("is not supported; export a tree that splits on the columns themselves")
    if found.size > MOST_STEPS:
        raise step.fault(f"takes its field past the limit of {MOST_STEPS} steps")
    return found


def _called(step: Element, defined: Element, operands: list[Field | Constant]) -> Field:
    """The file's own function. Its body may use only PMML's, so that calls cannot multiply."""
    names = [parameter["name"] for parameter in defined.all("ParameterField")]
    fields = [operand for operand in operands if isinstance(operand, Field)]
    if not len(names) == len(fields) == len(operands) or len(step.attributes) > 1:
        raise step.fault(f"must do no more than pass {len(names)} fields to its function")
    arguments = dict(zip(names, fields, strict=True))

    def argument(user: Element) -> Field:
        if user["field"] not in arguments:
            raise user.fault("reads a field that is not a parameter of its function")
        return arguments[user["field"]]

    return derived_field(defined, Lookup(argument, {}))


def _scaled(step: Element, source: Field) -> Field:
    require_numbers(step, source)
    points = [
        (point.number(point["orig"], finite=True), point.number(point["norm"], finite=True))
        for point in step.all("LinearNorm")
    ]
    origins = [orig for orig, _ in points]
    if not 2 <= len(points) <= MOST_STEPS or any(a >= b for a, b in pairwise(origins)):
        raise step.fault(f"needs 2 to {MOST_STEPS} <LinearNorm>, in ascending order of orig")
    outliers = step.choice("outliers", "asIs", "asExtremeValues", "asMissingValues")
    (first, start), (last, end) = points[0], points[-1]

    def line(x: float) -> float:
        if outliers == "asExtremeValues":
            x = min(max(x, first), last)
        index = bisect_left(origins, x, 1, len(origins) - 1)
        (x0, y0), (x1, y1) = points[index - 1 : index + 1]
        return y0 if y0 == y1 else y0 + (x - x0) / (x1 - x0) * (y1 - y0)

    def inverse(y: float) -> float:
        return first + (y - start) / (end - start or math.nan) * (last - first)

    if outliers == "asMissingValues":
        source = source.missing_where(
            lambda x: x is not OTHER and not first <= x <= last, [below(first), last]
        )
    rises = len(points) == 2 and start <= end
    found = replace(
        source.curved("double", line, None if rises else origins, inverse), computed=True
    )
    if "mapMissingTo" not in step.attributes:
        return found
    if source.partial:
        raise step.fault("has a mapMissingTo beside values made missing, which is not supported")
    return found.filled(step.number(step["mapMissingTo"]))


def _binned(step: Element, data_type: str, lookup: Lookup) -> Field:
    require_numbers(step, source := lookup.field(step))
    bins = [
        (*span_of(each.only("Interval"), source), typed(each["binValue"], data_type, each))
        for each in step.all("DiscretizeBin")
    ]

    def bin_of(x: Any) -> Any:
        if x is OTHER:
            raise InvalidValue
        return next((value for low, top, value in bins if low < x <= top), None)

    levels = [end for low, top, _ in bins for end in (low, top)]
    found = _tabled(step, data_type, source, bin_of, levels)
    return replace(found, size=found.size + len(bins) // 16)


def _encoded(step: Element, data_type: str, lookup: Lookup) -> Field:
    pair = step.only("FieldColumnPair")
    source, rows = lookup.field(pair), list(step.only("InlineTable").all("row"))
    key, output = (name.rpartition(":")[2] for name in (pair["column"], step["outputColumn"]))
    keys = source.among([row.only(key).text for row in rows], step)
    values = [typed(row.only(output).text, data_type, row) for row in rows]
    if len(table := dict(zip(keys, values, strict=True))) < len(rows):
        raise step.fault("has two rows for one value")
    return _tabled(step, data_type, source, table.get, around(keys))


def _tabled(
    step: Element, data_type: str, source: Field, entry: Callable[[Any], Any], levels: list[float]
) -> Field:
    """`entry` gives None for a value that the table lacks."""
    if_missing, if_absent = (
        typed(step[name], data_type, step) if name in step.attributes else None
        for name in ("mapMissingTo", "defaultValue")
    )

    def value(x: Any) -> Any:
        if x is None:
            return if_missing
        return if_absent if (found := entry(x)) is None else found

    return source.stepped(
        data_type, value, levels, step.tag != "NormDiscrete" and if_absent is None
    )
