"""A TreeModel's Nodes, and the target that they predict."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from combitree.readers.pmml.elements import Element
from combitree.readers.pmml.fields import constant, declared_values
from combitree.readers.pmml.predicates import (
    CONSTANTS,
    TAGS,
    Joint,
    Predicate,
    predicate_of,
    read_predicate,
)
from combitree.readers.pmml.scopes import Scope
from combitree.readers.refusals import excerpt
from combitree.readers.tree_builder import Prediction


@dataclass(eq=False, slots=True)
class Node:
    """`shares` are by class, and empty in a regression tree."""

    element: Element
    predicate: Predicate | Joint
    score: Any
    shares: dict[Any, float]
    count: float | None
    children: list["Node"]


class Target:
    """What a file's trees predict. It learns the classes as their Nodes are read."""

    def __init__(self, declaration: Element | None, classifies: bool) -> None:
        self.classifies = classifies
        self._type, self._labels = "string", set()
        self._by_text: dict[str, Any] = {}
        if declaration is not None and classifies:
            self._type = declaration.choice(
                "dataType", "string", "integer", "double", "float", "boolean"
            )
            self._labels = {self._label(text, declaration) for text in declared_values(declaration)}

    def read(self, element: Element, predicate: Predicate | Joint) -> Node:
        text = element.attributes.get("score")
        count = element.amount("recordCount") if "recordCount" in element.attributes else None
        if not self.classifies:
            value = None if text is None else element.number(text, finite=True)
            return Node(element, predicate, value, {}, count, [])

        shares, rows = self._distribution(element)
        score = max(shares, key=shares.__getitem__, default=None)
        if text is not None:
            score = self._label(text, element)
            shares = shares or {score: 1.0}
        self._labels.update(shares, () if score is None else (score,))
        return Node(element, predicate, score, shares, rows if count is None else count, [])

    @cached_property
    def classes(self) -> NDArray[Any] | None:
        """Ask only once all Nodes are read."""
        return np.array(list(self._columns)) if self.classifies else None

    def prediction(self, node: Node) -> Prediction | None:
        if node.score is None:
            return None
        if not self.classifies:
            return [node.score], -1
        columns = self._columns
        shares = [0.0] * len(columns)
        for label, share in node.shares.items():
            shares[columns[label]] = share
        return shares, columns[node.score]

    @cached_property
    def _columns(self) -> dict[Any, int]:
        return {label: column for column, label in enumerate(sorted(self._labels))}

    def _distribution(self, node: Element) -> tuple[dict[Any, float], float | None]:
        """The class shares, and the rows that they come from."""
        entries = [child for child in node.children if child.tag == "ScoreDistribution"]
        if not entries:
            return {}, None
        given = any(["probability" in entry.attributes for entry in entries])
        name = "probability" if given else "recordCount"
        amounts = {self._label(entry["value"], entry): entry.amount(name) for entry in entries}
        if len(amounts) < len(entries):
            raise node.fault("has two <ScoreDistribution> for one class")
        if not (total := sum(amounts.values())):
            return {}, None
        return {label: part / total for label, part in amounts.items()}, None if given else total

    def _label(self, text: str, element: Element) -> Any:
        if text not in self._by_text:
            self._by_text[text] = self._parsed(text, element)
        return self._by_text[text]

    def _parsed(self, text: str, element: Element) -> Any:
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
    nodes = [target.read(top, CONSTANTS[True])]
    for node in nodes:  # The list grows as it is walked.
        predicates = 0
        for child in node.element.children:
            if (tag := child.tag) == "Node":
                parts = child.children
                if parts and parts[0].tag in TAGS:
                    predicate = read_predicate(parts[0], scope, 0)
                else:
                    predicate = predicate_of(child, scope)
                node.children.append(target.read(child, predicate))
            elif tag in TAGS:
                predicates += 1
            elif tag not in ("ScoreDistribution", "Partition"):
                raise child.fault("is not supported inside a <Node>")
        if predicates > 1:
            raise node.element.fault(f"must hold one predicate, but holds {predicates}")
        if node.children:
            nodes += node.children
        elif node.score is None:
            raise node.element.fault("is a leaf with no score")
    return nodes


def require_true(element: Element, scope: Scope) -> None:
    predicate = predicate_of(element, scope)
    if isinstance(predicate, Joint) or predicate.tests or not predicate.otherwise:
        raise element.fault("applies to only some rows, which is not supported; it needs <True/>")
