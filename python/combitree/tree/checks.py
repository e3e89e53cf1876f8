"""Whether the parts of a model fit together. Saved files and pickles both come here."""

from collections.abc import Sequence
from typing import Any

from combitree import _core
from combitree.data.schema import Schema


def check_trees(structures: list[_core.Tree], schema: Schema, classes: Any) -> None:
    """For trees that predict, and that share a schema and classes."""
    check_rules(structures, schema)
    width = 1
    if classes is not None:
        width = len(classes)
        require_distinct(classes.tolist(), "classes")
    for structure in structures:
        require_count(structure.width, width, "a tree's node", "values")
    require(width > 0, "classes is empty")


def check_rules(structures: list[_core.Tree], schema: Schema) -> None:
    require_distinct(schema.names, "the list of features")
    counts = [-1] * len(schema.names)
    for feature, labels in schema.categories.items():
        require(0 <= feature < len(counts), f"feature {feature} has categories but no name")
        require_distinct(labels, f"feature {schema.names[feature]!r}")
        counts[feature] = len(labels)
    for feature, _ in schema.times:
        require(0 <= feature < len(counts) and counts[feature] < 0, "times is out of range")
    _core.check_features(structures, counts)


def require_lengths(model: Any, expected: int, *names: str) -> None:
    """`names` are fitted attributes, without their last underscore. Each may be None."""
    for name in names:
        if (entries := getattr(model, f"{name}_")) is not None:
            require_count(len(entries), expected, name)


def require_count(found: int, expected: int, name: str, noun: str = "entries") -> None:
    require(found == expected, f"{name} has {found} {noun}, but the rest calls for {expected}")


def require_distinct(entries: Sequence[Any], name: str) -> None:
    require(len(set(entries)) == len(entries), f"{name} repeats an entry")


def require(holds: bool, problem: str) -> None:
    if not holds:
        raise ValueError(f"the model is inconsistent: {problem}")
