"""A TreeModel's Nodes, and the target that they predict."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from combitree.readers.draft import Prediction
from combitree.readers.pmml.elements import Element
from combitree.readers.pmml.fields import Scope, constant, declared_values
from combitree.readers.pmml.predicates import TAGS, Predicate, predicate_of
from combitree.readers.refusals import excerpt

_NODE_PARTS = (*TAGS, "Node", "ScoreDistribution", "Partition")


@dataclass(eq=False, slots=True)
class Node:
    """`shares` are by class, and empty in a regression tree."""

    element: Element
    predicate: Predicate
    score: Any
    shares: dict[Any, float]
    count: float | None
    children: list["Node"] = field(default_factory=list)


class Target:
    """What a file's trees predict. It learns the classes as their Nodes are read."""

    def __init__(self, declaration: Element | None, classifies: bool) -> None:
        self.classifies = classifies
        self._type, self._labels = "string", set()
        if declaration is not None and classifies:
            self._type = declaration.choice(
                "dataType", "string", "integer", "double", "float", "boolean"
            )
            self._labels = {self._label(text, declaration) for text in declared_values(declaration)}

    def read(self, element: Element, predicate: Predicate) -> Node:
        text = element.attributes.get("score")
        count = element.amount("recordCount") if "recordCount" in element.attributes else None
        if not self.classifies:
            value = None if text is None else element.number(text, finite=True)
            return Node(element, predicate, value, {}, count)

        shares, rows = self._distribution(element)
        score = max(shares, key=shares.__getitem__, default=None)
        if text is not None:
            score = self._label(text, element)
            shares = shares or {score: 1.0}
        self._labels.update(shares, () if score is None else (score,))
        return Node(element, predicate, score, shares, rows if count is None else count)

    @cached_property
    def classes(self) -> NDArray[Any] | None:
        """Ask only once all Nodes are read."""
        return np.array(list(self._columns)) if self.classifies else None

    def prediction(self, node: Node) -> Prediction | None:
        if node.score is None:
            return None
        if not self.classifies:
            return Prediction({0: node.score})
        shares = {self._columns[label]: share for label, share in node.shares.items()}
        return Prediction(shares, self._columns[node.score])

    @cached_property
    def _columns(self) -> dict[Any, int]:
        return {label: column for column, label in enumerate(sorted(self._labels))}

    def _distribution(self, node: Element) -> tuple[dict[Any, float], float | None]:
        """The class shares, and the rows that they come from."""
        entries = list(node.all("ScoreDistribution"))
        given = any("probability" in entry.attributes for entry in entries)
        name = "probability" if given else "recordCount"
        amounts = {self._label(entry["value"], entry): entry.amount(name) for entry in entries}
        if len(amounts) < len(entries):
            raise node.fault("has two <ScoreDistribution> for one class")
        if not (total := sum(amounts.values())):
            return {}, None
        return {label: part / total for label, part in amounts.items()}, None if given else total

    def _label(self, text: str, element: Element) -> Any:
        label = constant(text, self._type, element)
        if self._type not in ("integer", "boolean"):
            return label
        if not (float(label).is_integer() and abs(float(label)) < 2**53):
            raise element.fault(f"has the class {excerpt(text)}, but the target is {self._type}")
        return int(label) if self._type == "integer" else bool(label)


def read_nodes(model: Element, scope: Scope, target: Target) -> list[Node]:
    """Every Node of a TreeModel, the root first."""
    top = model.only("Node")
    require_true(top, scope)
    nodes = [target.read(top, Predicate([], True))]
    for node in nodes:  # The list grows as it is walked.
        for child in node.element.children:
            if child.tag not in _NODE_PARTS:
                raise child.fault("is not supported inside a <Node>")
            if child.tag == "Node":
                node.children.append(target.read(child, predicate_of(child, scope)))
        if not node.children and node.score is None:
            raise node.element.fault("is a leaf with no score")
        nodes += node.children
    return nodes


def require_true(element: Element, scope: Scope) -> None:
    if predicate_of(element, scope) != Predicate([], True):
        raise element.fault("applies to only some rows, which is not supported; it needs <True/>")
