"""The lines of rpart's printout, parsed into a tree of nodes.

A line reads `number) split n loss value (shares) *`. Node k's children are 2k and 2k + 1, the
shares come only with classes, and the star marks a leaf.
"""

import io
import math
import re
from collections import deque
from dataclasses import dataclass, field

from combitree.readers.refusals import FileFault, excerpt
from combitree.readers.rpart.conditions import NUMBER, Condition, condition_of

MOST_NODES = 1_000_000
MOST_LABEL_WORDS = 30

_NUMBER = re.compile(NUMBER, re.ASCII)
# R Markdown and reprex put "##" or "#>" before each line of output.
_NODE = re.compile(r"\s*+(?:#++>?\s*+)?(\d{1,10})\)\s++(.*)", re.ASCII)
_WORD = re.compile(r"\S+", re.ASCII)


@dataclass(frozen=True, slots=True)
class Reading:
    """One way to divide a line. Labels with spaces and digits may allow several."""

    split: str
    rows: float
    loss: float
    value: str


@dataclass(eq=False, slots=True)
class Node:
    line: int
    is_leaf: bool
    shares: list[float]
    readings: list[Reading]
    children: list["Node"] = field(default_factory=list)  # Left, then right.
    condition: Condition | None = None

    @property
    def fields(self) -> Reading:
        return self.readings[0]


def parse(data: bytes) -> list[Node]:
    """Every node, each after its parent, and with one reading."""
    found = _node_lines(data)
    classifies = found[1][1].rstrip("* \t").endswith(")")
    nodes = {number: _node(line, text, classifies) for number, (line, text) in found.items()}
    root = nodes.pop(1)
    del root.readings[1:]
    order = [(1, root)]
    values = {node.fields.value for node in (root, *nodes.values()) if len(node.readings) == 1}
    for number, node in order:  # The list grows as it is walked.
        if len(node.shares) != len(root.shares):
            problem = f"has {len(node.shares)} class shares, but the root has {len(root.shares)}"
            raise FileFault(node.line, f"node {number} {problem}")
        if node.is_leaf:
            continue
        for child in (2 * number, 2 * number + 1):
            if child not in nodes:
                raise FileFault(
                    node.line,
                    f"node {number} has no '*' to mark a leaf, and its child {child} is missing; "
                    "the printout is cut short or has lost a line",
                )
            node.children.append(nodes.pop(child))
            order.append((child, node.children[-1]))
        _settle(node, values)
    for number, node in nodes.items():
        raise FileFault(node.line, f"node {number} has no parent that splits")
    return [node for _, node in order]


def _node_lines(data: bytes) -> dict[int, tuple[int, str]]:
    """Each node's line number and text. Lines before the first and after the last are skipped."""
    try:
        lines = io.StringIO(data.decode("utf-8-sig"), newline=None)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise FileFault(line, "the file is not UTF-8 text; save it as UTF-8") from None
    found: dict[int, tuple[int, str]] = {}
    stray = None
    for line, text in enumerate(lines, 1):
        match = _NODE.match(text := text.replace("\xa0", " ").rstrip())
        if match is None:
            if found and text.strip("#> \t") and stray is None:
                stray = FileFault(line, f"{excerpt(text)} is not a node; was a long line wrapped?")
        elif found or (match[1] == "1" and match[2].lower().split(None, 1)[:1] == ["root"]):
            if (number := int(match[1])) in found:
                raise FileFault(line, f"node {number} comes twice; a file must hold one printout")
            if stray:
                raise stray
            if len(found) == MOST_NODES:
                raise FileFault(line, f"the tree has more nodes than the limit of {MOST_NODES:,}")
            found[number] = line, match[2]
    if not found:
        raise FileFault(
            None,
            "this is neither PMML nor the text of print(rpart_fit): it has no <PMML> element and "
            "no line that begins '1) root'",
        )
    return found


def _node(line: int, text: str, classifies: bool) -> Node:
    is_leaf, shares = text.endswith("*"), []
    head = text.removesuffix("*").rstrip()
    if classifies:
        head, _, inside = head.rpartition("(")
        words = inside.removesuffix(")").split()
        if inside.endswith(")") and all(map(_is_number, words)):
            shares = list(map(float, words))
    readings = _readings(head, classifies)
    if not readings or (classifies and not shares):
        expected = "loss, class, (shares)" if classifies else "deviance, value"
        raise FileFault(line, f"expected 'split, n, {expected}', but found {excerpt(text)}")
    # With five classes or more, R prints two digits, so a share is up to 5% off.
    if classifies and (min(shares) < 0 or abs(sum(shares) - 1) > 0.06):
        raise FileFault(line, f"the class shares in {excerpt(text)} do not sum to 1")
    return Node(line, is_leaf, shares, readings)


def _is_number(word: str) -> bool:
    return bool(_NUMBER.fullmatch(word)) and math.isfinite(float(word))


def _readings(head: str, classifies: bool) -> list[Reading]:
    most = 3 + (MOST_LABEL_WORDS if classifies else 1)
    words = list(deque(_WORD.finditer(head), most))
    readings = []
    for split, rows, loss, value in zip(words, words[1:], words[2:], words[3:], strict=False):
        numeric = _is_number(rows[0]) and _is_number(loss[0])
        if numeric and (classifies or _is_number(value[0])):
            reading = Reading(
                head[: split.end()], float(rows[0]), float(loss[0]), head[value.start() :].rstrip()
            )
            if reading.rows >= 1 and reading.rows.is_integer() and reading.loss >= 0:
                readings.append(reading)
    return readings


def _settle(parent: Node, values: set[str]) -> None:
    """Pick the children's readings. `values` are those of the lines already settled."""
    first, second = parent.children
    rows = parent.fields.rows
    pairs = [(a, b) for a in first.readings for b in second.readings if a.rows + b.rows <= rows]
    if not pairs:
        raise FileFault(parent.line, "the node has fewer rows than its two children together")
    found = [(a, b, split) for a, b in pairs if (split := condition_of(a.split, b.split))]
    if not found:
        texts = " and ".join(excerpt(reading.split) for reading in pairs[-1])
        raise FileFault(first.line, f"{texts} are not two sides of a split as rpart prints it")
    # The rows add up, unless some with gaps stopped at the parent.
    found = [each for each in found if each[0].rows + each[1].rows == rows] or found
    found = [each for each in found if {each[0].value, each[1].value} <= values] or found
    if len(found) > 1:
        raise FileFault(
            first.line,
            "labels with spaces and numbers let this split be read in more than one way; "
            "remove the spaces from them in R, or export the tree as PMML",
        )
    a, b, parent.condition = found[0]
    first.readings, second.readings = [a], [b]
    values.update((a.value, b.value))
    if parent.condition.swapped:
        parent.children.reverse()
