"""PMML's predicates, each brought to one of two forms.

A Predicate has tests of single fields, tried in turn. A test decides when its column is present.
When the columns of all tests are missing, the predicate is `otherwise`: true, false, or None for
the standard's UNKNOWN. A Joint combines predicates that do not fit that form together.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from combitree.readers.pmml.elements import Element
from combitree.readers.pmml.fields import OTHER, Field, InvalidValue, around
from combitree.readers.pmml.functions import ORDERS, require_numbers
from combitree.readers.pmml.scopes import Scope
from combitree.readers.thresholds import below

TAGS = frozenset(("True", "False", "SimplePredicate", "SimpleSetPredicate", "CompoundPredicate"))
MOST_NESTING = 32

_OPERATORS = ("equal", "notEqual", *ORDERS, "isMissing", "isNotMissing")
_ARRAY_ENTRY = re.compile(r'"((?:\\"|[^"])*+)"(?=\s|$)|([^\s"]+)(?=\s|$)|(\S)')

Truth = bool | None


@dataclass(slots=True)
class Test:
    """`holds` takes a cell of the field's column.

    cuts: the numbers t at which its answer may change between x <= t and x > t.
    size: the steps that it takes.
    """

    field: Field
    holds: Callable[[Any], Truth]
    cuts: Sequence[float] = ()
    size: int = 1


@dataclass(slots=True)
class Threshold:
    """The commonest test: x <= cut if it is `lower`, and else x > cut."""

    field: Field
    cut: float
    lower: bool
    size = 1

    @property
    def cuts(self) -> Sequence[float]:
        return (self.cut,)

    def holds(self, cell: float) -> bool:
        return (cell <= self.cut) == self.lower


@dataclass(eq=False, slots=True)
class Predicate:
    tests: list[Test | Threshold]
    otherwise: Truth

    def truth(self, rank: int, cell: Any) -> Truth:
        """For a row whose first column present is that of test `rank`."""
        return self.tests[rank].holds(cell) if rank < len(self.tests) else self.otherwise


@dataclass(eq=False, slots=True)
class Joint:
    how: str
    parts: list["Predicate | Joint"]


CONSTANTS = {truth: Predicate([], truth) for truth in (True, False, None)}


def predicate_of(parent: Element, scope: Scope) -> Predicate | Joint:
    found = [child for child in parent.children if child.tag in TAGS]
    if len(found) != 1:
        raise parent.fault(f"must hold one predicate, but holds {len(found)}")
    return read_predicate(found[0], scope, 0)


def read_predicate(element: Element, scope: Scope, depth: int) -> Predicate | Joint:
    tag = element.tag
    if tag in ("SimplePredicate", "SimpleSetPredicate"):
        try:
            return _simple(element, scope.field(element["field"], element))
        except InvalidValue:
            raise element.fault(
                "reads a field that is invalid where its column is missing"
            ) from None
    if tag not in TAGS:
        raise element.fault("is not a predicate")
    if tag != "CompoundPredicate":
        return CONSTANTS[tag == "True"]
    if depth >= MOST_NESTING:
        raise element.fault(f"nests deeper than the limit of {MOST_NESTING}")
    parts = [read_predicate(child, scope, depth + 1) for child in element.children]
    if not parts:
        raise element.fault("is empty")
    how = element.required("booleanOperator", "and", "or", "xor", "surrogate")
    return _first_known(parts) if how == "surrogate" else _combined(how, parts)


def join(how: str, truths: list[Truth]) -> Truth:
    if how == "surrogate":
        return next((truth for truth in truths if truth is not None), None)
    if how != "xor" and (how == "or") in truths:
        return how == "or"
    if None in truths:
        return None
    return truths.count(True) % 2 == 1 if how == "xor" else how == "and"


def _simple(element: Element, field: Field) -> Predicate:
    if element.tag == "SimpleSetPredicate":
        wanted = element.required("booleanOperator", "isIn", "isNotIn") == "isIn"
        return _membership(element, field, _entries(element.only("Array")), wanted)
    how = element["operator"]
    if how in ORDERS:
        return _order(element, field, how)
    if element.required("operator", *_OPERATORS) in ("equal", "notEqual"):
        return _membership(element, field, [element["value"]], how == "equal")

    def holds(cell: Any) -> bool:
        return (field.at(cell) is None) == (how == "isMissing")

    return Predicate([Test(field, holds, field.cuts(()), field.size)], holds(None))


def _of_values(field: Field, test: Callable[[Any], bool], levels: Sequence[float]) -> Predicate:
    def holds(cell: Any) -> Truth:
        return None if (value := field.at(cell)) is None else test(value)

    return Predicate([Test(field, holds, field.cuts(levels), field.size)], holds(None))


def _entries(array: Element) -> Iterable[str]:
    for entry in _ARRAY_ENTRY.finditer(array.text):
        quoted, bare, stray = entry.groups()
        if stray:
            raise array.fault("has a quotation mark that does not enclose an entry")
        yield bare or quoted.replace('\\"', '"')


def _membership(element: Element, field: Field, texts: Iterable[str], wanted: bool) -> Predicate:
    values = frozenset(field.among(texts, element))
    return _of_values(field, lambda value: (value in values) == wanted, around(values))


def _order(element: Element, field: Field, how: str) -> Predicate:
    value = field.literal(element["value"], element)
    if field.data_type == "string":
        ranks, compare = field.ranks or {}, ORDERS[how]
        if value not in ranks or (field.invalid == "asIs" and not field.computed):
            raise element.fault(
                f"applies {how} to categories, which is supported only for the declared values of "
                "an ordinal field that admits no others"
            )
        return _of_values(field, lambda v: compare(_valid(ranks.get(v, OTHER)), ranks[value]), ())
    level = value if how in ("lessOrEqual", "greaterThan") else below(value)
    lower = how in ("lessOrEqual", "lessThan")
    if field.rising:
        filler = field.at(None)
        otherwise = None if filler is None else (filler <= level) == lower
        return Predicate([Threshold(field, field.cuts((level,))[0], lower)], otherwise)
    require_numbers(element, field)
    return _of_values(field, lambda x: (_valid(x) <= level) == lower, (level,))


def _valid(value: Any) -> Any:
    if value is OTHER:
        raise InvalidValue
    return value


def _first_known(parts: list[Predicate | Joint]) -> Predicate | Joint:
    tests: dict[Field, Test | Threshold] = {}
    for part in parts:
        if isinstance(part, Joint) or any(test.field.partial for test in part.tests):
            return Joint("surrogate", parts)
        for test in part.tests:
            tests.setdefault(test.field, test)  # A second test of a field is never reached.
        if (otherwise := part.otherwise) is not None:
            break
    return Predicate(list(tests.values()), otherwise)


def _combined(how: str, parts: list[Predicate | Joint]) -> Predicate | Joint:
    by_field: dict[Field | None, list[Predicate]] = {}
    others: list[Predicate | Joint] = []
    for part in parts:
        if isinstance(part, Joint) or len(part.tests) > 1:
            others.append(part)
        else:
            by_field.setdefault(part.tests[0].field if part.tests else None, []).append(part)
    if len(by_field) > 1 and None in by_field:
        constants = by_field.pop(None)
        next(iter(by_field.values())).extend(constants)
    merged = [*(_of_one_field(how, same) for same in by_field.values()), *others]
    return merged[0] if len(merged) == 1 else Joint(how, merged)


def _of_one_field(how: str, parts: list[Predicate]) -> Predicate:
    tests = [test for part in parts for test in part.tests]
    otherwise = join(how, [part.otherwise for part in parts])
    if not tests:
        return CONSTANTS[otherwise]

    def holds(cell: Any) -> Truth:
        return join(how, [part.truth(0, cell) for part in parts])

    cuts = [cut for test in tests for cut in test.cuts]
    size = len(parts) + sum(test.size for test in tests)
    return Predicate([Test(tests[0].field, holds, cuts, size)], otherwise)
