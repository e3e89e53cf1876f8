"""A file's input fields, and what each model's MiningSchema says about them."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property

from combitree.data.labels import label_text
from combitree.readers.pmml.elements import Element
from combitree.readers.refusals import excerpt

_NUMBERS = ("double", "float", "integer")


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

    @cached_property
    def ranks(self) -> dict[str, int]:
        return {label: rank for rank, label in enumerate(self.declared)}


@dataclass(frozen=True, eq=False)
class Field:
    """A column as one model sees it.

    types: the data types that its value is cast to, in turn.
    invalid: the invalidValueTreatment, for categories that are not declared.
    replacement: what stands in for a missing value.
    """

    column: Column
    types: tuple[str, ...]
    invalid: str = "asIs"
    replacement: str | None = None


def constant(text: str, data_type: str, element: Element) -> str | float:
    """A value from the file: text for a string field, and else a number."""
    if data_type == "string":
        return text
    if data_type == "boolean":
        text = {"true": "1", "false": "0"}.get(text.strip().lower(), text)
    return element.number(text)


def declared_values(element: Element) -> list[str]:
    values = element.all("Value")
    return [value["value"] for value in values if value.get("property", "valid") == "valid"]


class Dictionary:
    """The file's DataDictionary and TransformationDictionary."""

    def __init__(self, root: Element) -> None:
        self.elements = _by_name(root.only("DataDictionary"), "DataField")
        self.derived = _by_name(root, "TransformationDictionary", "DerivedField")
        self.columns: dict[str, Column] = {}  # Only those that a predicate reads.

    def field(self, name: str, user: Element) -> Field:
        if name not in self.elements:
            raise user.fault(f"reads the field {excerpt(name)}, which the file does not declare")
        if name not in self.columns:
            self.columns[name] = _column(self.elements[name])
        return Field(self.columns[name], (self.columns[name].data_type,))


class Scope:
    """The fields of one model, each checked when a predicate first reads it."""

    def __init__(self, model: Element, dictionary: Dictionary, outer: "Scope | None") -> None:
        self._mining = _by_name(model.only("MiningSchema"), "MiningField")
        self._derived = _by_name(model, "LocalTransformations", "DerivedField")
        self._dictionary, self._outer = dictionary, outer
        self._fields: dict[str, Field] = {}

    def field(self, name: str, user: Element, casts: int = 0) -> Field:
        if name not in self._fields:
            derived = self._derived.get(name)
            if derived is None and self._outer is None and name not in self._mining:
                derived = self._dictionary.derived.get(name)
            if derived is not None:
                found = self._cast(derived, casts)
            else:
                found = (self._outer or self._dictionary).field(name, user)
            if name in self._mining:
                found = _treated(found, self._mining[name])
            self._fields[name] = found
        return self._fields[name]

    def _cast(self, derived: Element, casts: int) -> Field:
        steps = [child for child in derived.children if child.tag not in ("Value", "Interval")]
        if [step.tag for step in steps] != ["FieldRef"] or "mapMissingTo" in steps[0].attributes:
            raise derived.fault(
                f"is computed by <{steps[0].tag if steps else 'nothing'}>, which is not "
                "supported; export a tree that splits on the columns themselves"
            )
        if casts >= 8:
            raise derived.fault("is defined through itself, or through more than 8 other fields")
        source = self.field(steps[0]["field"], steps[0], casts + 1)
        numeric = source.types[-1] in _NUMBERS and not source.column.categorical
        allowed = (source.types[-1], "double", "float") if numeric else source.types[-1:]
        data_type = derived.choice("dataType", *dict.fromkeys(allowed))
        return replace(source, types=(*source.types, data_type))


def _by_name(parent: Element, *path: str) -> dict[str, Element]:
    found: dict[str, Element] = {}
    for element in parent.all(*path):
        if found.setdefault(element["name"], element) is not element:
            raise element.fault("is declared twice")
    return found


def _column(element: Element) -> Column:
    data_type = element.choice("dataType", *_NUMBERS, "string", "boolean")
    optype = element.choice("optype", "continuous", "categorical", "ordinal")
    categorical = data_type == "string" or (optype == "categorical" and data_type != "boolean")
    for value in element.all("Value"):
        kind = value.choice("property", "valid", "invalid", "missing")
        if kind != "valid" and (categorical or _is_number(value["value"])):
            raise value.fault(
                f"marks {excerpt(value['value'])} as {kind}, which is not supported; remove the "
                "element, and make such cells of X missing"
            )
    labels = declared_values(element) if categorical else []
    labels = [label_text(constant(label, data_type, element)) for label in labels]
    return Column(element, data_type, categorical, list(dict.fromkeys(labels)))


def _is_number(text: str) -> bool:
    try:
        return not math.isnan(float(text))
    except ValueError:
        return False


def _treated(source: Field, mining: Element) -> Field:
    """An outer model treats a value first, so the inner one sees only what it lets through."""
    column = source.column
    mining.choice("outliers", "asIs")
    mining.choice("missingValueTreatment", "asIs", "asMean", "asMode", "asMedian", "asValue")
    if "invalidValueReplacement" in mining.attributes:
        raise mining.fault("has an invalidValueReplacement, which is not supported")
    invalid = mining.choice("invalidValueTreatment", "returnInvalid", "asIs", "asMissing")
    # Its only children are <Interval> and <Value>, which say what is valid.
    if invalid == "asMissing" and not column.categorical and column.element.children:
        raise mining.fault("treats numbers out of range asMissing, which is not supported")
    replacement = source.replacement
    if replacement is None:
        replacement = mining.attributes.get("missingValueReplacement")
    invalid = invalid if source.invalid == "asIs" else source.invalid
    return replace(source, invalid=invalid, replacement=replacement)
