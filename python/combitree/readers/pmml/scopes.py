"""Which field a name means to each model, after the treatments in its MiningSchema."""

import math
from dataclasses import replace

from combitree.data.labels import label_text
from combitree.readers.pmml.derived import Lookup, derived_field, span_of
from combitree.readers.pmml.elements import Element
from combitree.readers.pmml.fields import (
    OTHER,
    TYPES,
    Column,
    Field,
    around,
    constant,
    declared_values,
    field_of,
)
from combitree.readers.refusals import excerpt
from combitree.readers.thresholds import below

MOST_DERIVED = 16  # Fields that one is defined through.


class Dictionary:
    """The file's DataDictionary and TransformationDictionary."""

    def __init__(self, root: Element) -> None:
        self.elements = _by_name(root.only("DataDictionary"), "DataField")
        self.derived = _by_name(root, "TransformationDictionary", "DerivedField")
        self.functions = _by_name(root, "TransformationDictionary", "DefineFunction")
        self.columns: dict[str, Column] = {}  # Only those that a predicate reads.
        self._fields: dict[str, Field] = {}

    def field(self, name: str, user: Element) -> Field:
        if name not in self.elements:
            raise user.fault(f"reads the field {excerpt(name)}, which the file does not declare")
        if name not in self.columns:
            self.columns[name] = _column(self.elements[name])
            self._fields[name] = _without_marks(field_of(self.columns[name]))
        return self._fields[name]


class Scope:
    """The fields of one model, each checked when a predicate first reads it."""

    def __init__(self, model: Element, dictionary: Dictionary, outer: "Scope | None") -> None:
        self._mining = _by_name(model.only("MiningSchema"), "MiningField")
        self._derived = _by_name(model, "LocalTransformations", "DerivedField")
        self._dictionary, self._outer = dictionary, outer
        self._fields: dict[str, Field] = {}

    def field(self, name: str, user: Element, depth: int = 0) -> Field:
        if name not in self._fields:
            derived = self._derived.get(name)
            if derived is None and self._outer is None:
                is_column = name in self._mining and name in self._dictionary.elements
                derived = None if is_column else self._dictionary.derived.get(name)
            if derived is None:
                found = (self._outer or self._dictionary).field(name, user)
            elif depth < MOST_DERIVED:
                functions = self._dictionary.functions
                lookup = Lookup(lambda e: self.field(e["field"], e, depth + 1), functions)
                found = derived_field(derived, lookup)
            else:
                raise derived.fault(
                    f"is defined through itself, or through more than {MOST_DERIVED} other fields"
                )
            if name in self._mining:
                found = _treated(found, self._mining[name], self._outer is not None)
            self._fields[name] = found
        return self._fields[name]


def _by_name(parent: Element, *path: str) -> dict[str, Element]:
    found: dict[str, Element] = {}
    for element in parent.all(*path):
        if found.setdefault(element["name"], element) is not element:
            raise element.fault("is declared twice")
    return found


def _column(element: Element) -> Column:
    data_type = element.choice("dataType", *TYPES)
    optype = element.choice("optype", "continuous", "categorical", "ordinal")
    categorical = data_type == "string" or (optype == "categorical" and data_type != "boolean")
    for value in element.all("Value"):
        kind = value.choice("property", "valid", "invalid", "missing")
        if kind == "invalid" and (categorical or _is_number(value["value"])):
            raise value.fault(
                f"marks {excerpt(value['value'])} as invalid, which is not supported; remove the "
                "element, and make such cells of X missing"
            )
    labels = declared_values(element) if categorical else []
    labels += _missing_marks(element, data_type) if labels else []
    labels = [label_text(constant(label, data_type, element)) for label in labels]
    return Column(element, data_type, categorical, list(dict.fromkeys(labels)))


def _missing_marks(element: Element, data_type: str) -> list[str]:
    """The values that stand for a missing one. A column of numbers cannot hold a word."""
    marks = declared_values(element, "missing")
    return [mark for mark in marks if data_type == "string" or _is_number(mark)]


def _is_number(text: str) -> bool:
    try:
        return not math.isnan(float(text))
    except ValueError:
        return False


def _without_marks(source: Field) -> Field:
    element = source.column.element
    marks = set(source.among(_missing_marks(element, source.data_type), element))
    return source.missing_where(marks.__contains__, around(marks)) if marks else source


def _treated(source: Field, mining: Element, inner: bool) -> Field:
    """An outer model treats a value first. An `inner` one that names no treatment accepts that."""
    mining.choice("missingValueTreatment", "asIs", "asMean", "asMode", "asMedian", "asValue")
    ways = "returnInvalid", "asIs", "asMissing", "asValue"
    invalid = mining.choice("invalidValueTreatment", "asIs" if inner else ways[0], *ways)
    if invalid == "asValue" or "invalidValueReplacement" in mining.attributes:
        source = _with_others_replaced(source, mining)
    elif not source.computed:
        if invalid == "asMissing" and not source.column.categorical:
            source = _within_intervals(source, mining)
        if source.column.categorical and source.invalid == "asIs":
            source = replace(source, invalid=invalid)
    source = _without_outliers(source, mining)
    if (replacement := mining.attributes.get("missingValueReplacement")) is not None:
        source = source.filled(source.among([replacement], mining)[0])
    return source


def _with_others_replaced(source: Field, mining: Element) -> Field:
    if source.computed or not source.column.declared or source.invalid != "asIs":
        raise mining.fault(
            "has an invalidValueReplacement, which is supported only for declared categories"
        )
    (value,), at = source.among([mining["invalidValueReplacement"]], mining), source.at
    return replace(source, at=lambda cell: value if cell is OTHER else at(cell), invalid="asValue")


def _within_intervals(source: Field, mining: Element) -> Field:
    element = source.column.element
    if declared_values(element):
        raise mining.fault("treats numbers that are not listed asMissing, which is not supported")
    if not (spans := [span_of(interval, source) for interval in element.all("Interval")]):
        return source
    ends = [end for span in spans for end in span]
    return source.missing_where(lambda x: not any(low < x <= top for low, top in spans), ends)


def _without_outliers(source: Field, mining: Element) -> Field:
    how = mining.choice("outliers", "asIs", "asMissingValues", "asExtremeValues")
    if how == "asIs":
        return source
    if source.data_type == "string" or source.column.categorical:
        raise mining.fault(f"has outliers={how!r}, but holds categories")
    low, high = (source.literal(mining[name], mining) for name in ("lowValue", "highValue"))
    if how == "asMissingValues":
        return source.missing_where(lambda x: not low <= x <= high, [below(low), high])
    return source.curved(source.data_type, lambda x: min(max(x, low), high), None, float)
