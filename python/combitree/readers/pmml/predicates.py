"""PMML's predicates, each brought to one form: tests of single fields, tried in turn.

A test decides when its field is present. When the fields of all tests are missing, the predicate
is `otherwise`: true, false, or None for the standard's UNKNOWN.
"""

import math
import operator
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from combitree.data.labels import label_text
from combitree.readers.pmml.elements import Element
from combitree.readers.pmml.fields import Field, Scope, constant
from combitree.readers.thresholds import bounds_of

TAGS = ("True", "False", "SimplePredicate", "SimpleSetPredicate", "CompoundPredicate")
MOST_NESTING = 32

_ORDERS = {
    "lessThan": operator.lt,
    "lessOrEqual": operator.le,
    "greaterThan": operator.gt,
    "greaterOrEqual": operator.ge,
}
_ARRAY_ENTRY = re.compile(r'"((?:\\"|[^"])*+)"(?=\s|$)|([^\s"]+)(?=\s|$)|(\S)')


@dataclass(slots=True)
class Test:
    """`holds` takes a number, a category, or None for a category that the file never names.

    cuts: the numbers t at which its answer may change between x <= t and x > t.
    size: the comparisons that it makes.
    """

    field: Field
    holds: Callable[[Any], bool]
    cuts: tuple[float, ...] = ()
    size: int = 1


@dataclass(slots=True)
class Predicate:
    tests: list[Test]
    otherwise: bool | None


def predicate_of(parent: Element, scope: Scope) -> Predicate:
    found = [child for child in parent.children if child.tag in TAGS]
    if len(found) != 1:
        raise parent.fault(f"must hold one predicate, but holds {len(found)}")
    return _read(found[0], scope, 0)


def _read(element: Element, scope: Scope, depth: int) -> Predicate:
    if element.tag not in TAGS:
        raise element.fault("is not a predicate")
    if element.tag in ("True", "False"):
        return Predicate([], element.tag == "True")
    if element.tag != "CompoundPredicate":
        return _simple(element, scope.field(element["field"], element))
    if depth >= MOST_NESTING:
        raise element.fault(f"nests deeper than the limit of {MOST_NESTING}")
    parts = [_read(child, scope, depth + 1) for child in element.children]
    if not parts:
        raise element.fault("is empty")
    how = _required(element, "booleanOperator", "and", "or", "xor", "surrogate")
    return _first_known(parts) if how == "surrogate" else _combined(element, how, parts)


def _required(element: Element, name: str, *choices: str) -> str:
    return element.choice(name, *choices) if name in element.attributes else element[name]


def _simple(element: Element, field: Field) -> Predicate:
    otherwise = None
    if element.tag == "SimpleSetPredicate":
        wanted = _required(element, "booleanOperator", "isIn", "isNotIn") == "isIn"
        test = _membership(element, field, _entries(element.only("Array")), wanted)
    else:
        how = _required(
            element, "operator", "equal", "notEqual", *_ORDERS, "isMissing", "isNotMissing"
        )
        if how in _ORDERS:
            test = _order(element, field, how)
        elif how in ("equal", "notEqual"):
            test = _membership(element, field, [element["value"]], how == "equal")
        else:
            test, otherwise = Test(field, lambda _: how == "isNotMissing"), how == "isMissing"
    if field.replacement is not None:
        value = constant(field.replacement, field.types[0], element)
        otherwise = test.holds(label_text(value) if field.column.categorical else value)
    return Predicate([test], otherwise)


def _entries(array: Element) -> Iterable[str]:
    for entry in _ARRAY_ENTRY.finditer("".join(array.text)):
        quoted, bare, stray = entry.groups()
        if stray:
            raise array.fault("has a quotation mark that does not enclose an entry")
        yield bare or quoted.replace('\\"', '"')


def _membership(element: Element, field: Field, texts: Iterable[str], wanted: bool) -> Test:
    values = [constant(text, field.types[-1], element) for text in texts]
    if field.column.categorical:
        labels = frozenset(map(label_text, values))
        field.column.mentioned.update(labels)
        return Test(field, lambda label: (label in labels) == wanted)
    if field.column.data_type == "boolean":
        return Test(field, lambda x: ((x > 0.5) in values) == wanted, (0.5,))
    spans = [_bounds(field, float(value)) for value in values]
    return Test(
        field,
        lambda x: any(low < x <= high for low, high in spans) == wanted,
        tuple(end for span in spans for end in span),
        len(spans),
    )


def _order(element: Element, field: Field, how: str) -> Test:
    value, column = constant(element["value"], field.types[-1], element), field.column
    if not column.categorical:
        cut = _bounds(field, float(value))[how in ("lessOrEqual", "greaterThan")]
        below = how.startswith("less")
        return Test(field, lambda x: (x <= cut) == below, (cut,))
    ranks, compare = column.ranks, _ORDERS[how]
    if column.element.get("optype") != "ordinal" or value not in ranks or field.invalid == "asIs":
        raise element.fault(
            f"applies {how} to categories, which is supported only for the declared values of an "
            "ordinal field that admits no others"
        )
    return Test(field, lambda label: compare(ranks.get(label, math.nan), ranks[str(value)]))


def _bounds(field: Field, value: float) -> tuple[float, float]:
    return bounds_of(value, "float" in field.types, field.types[-1] == "float")


def _first_known(parts: list[Predicate]) -> Predicate:
    tests: dict[Field, Test] = {}
    for part in parts:
        for test in part.tests:
            tests.setdefault(test.field, test)  # A second test of a field is never reached.
        if part.otherwise is not None:
            break
    return Predicate(list(tests.values()), part.otherwise)


def _combined(element: Element, how: str, parts: list[Predicate]) -> Predicate:
    tests = [test for part in parts for test in part.tests]
    if len({test.field for test in tests}) > 1:
        raise element.fault(
            f"joins tests of different fields by '{how}', which is not supported; a split must "
            "test one field, with surrogates if need be"
        )

    def join(truths: list[bool | None]) -> bool | None:
        if how != "xor" and (how == "or") in truths:
            return how == "or"
        if None in truths:
            return None
        return truths.count(True) % 2 == 1 if how == "xor" else how == "and"

    def holds(x: Any) -> bool:
        return bool(join([p.tests[0].holds(x) if p.tests else p.otherwise for p in parts]))

    otherwise = join([part.otherwise for part in parts])
    if not tests:
        return Predicate([], otherwise)
    cuts = tuple(cut for test in tests for cut in test.cuts)
    size = len(parts) + sum(test.size for test in tests)
    return Predicate([Test(tests[0].field, holds, cuts, size)], otherwise)
