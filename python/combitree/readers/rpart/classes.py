"""Which class each column of shares stands for. The printout does not say."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

from combitree.data.labels import label_text
from combitree.readers.refusals import FileFault, excerpt
from combitree.readers.rpart.lines import Node

_NOISE = 1e-12  # At full precision, R prints equal shares with different last digits.
_ASK = "classes=[...], in the order that attr(fit, 'ylevels') gives in R"


def class_order(nodes: list[Node], given: NDArray[Any] | None) -> list[str]:
    """The label of each column: those that the printout proves, or else the ones `given`."""
    width = len(nodes[0].shares)
    by_label: dict[str, list[Node]] = {}
    for node in nodes:
        by_label.setdefault(node.fields.value, []).append(node)
    if len(by_label) > width:
        raise FileFault(None, f"the nodes name {len(by_label)} classes, but have {width} shares")

    largest = {label: _largest_columns(own) for label, own in by_label.items()}
    plain = {label: largest[label] & _counted_columns(own) for label, own in by_label.items()}
    if all(plain.values()):
        possible, doubt = plain, "some class is never predicted, or only in a tie"
    else:
        possible = _costed_columns(by_label, width)
        doubt = "its losses show weights, priors or a loss matrix"
    if (order := _only_order(possible, width)) is not None:
        return order
    if given is None:
        raise FileFault(
            None,
            f"the printout does not settle which of its {width} class shares is which, as "
            f"{doubt}; pass {_ASK}",
        )
    # R leaves out the last levels if no row has them.
    order = [label_text(label) for label in given[:width]]
    if len(order) < width:
        raise FileFault(None, f"it has {width} classes, but classes has {len(order)}; pass {_ASK}")
    for label, columns in possible.items():
        if not any(order[column] == label for column in columns):
            raise FileFault(
                by_label[label][0].line,
                f"the shares and losses of class {excerpt(label)} contradict classes; pass {_ASK}",
            )
    if (likely := _only_order(largest, width)) not in (None, order):
        warnings.warn(
            f"every node's label would be its largest share if the classes were {likely}, but "
            f"classes gives {order}. Unless the tree has a loss matrix, pass {_ASK}",
            stacklevel=5,
        )
    return order


def _largest_columns(nodes: list[Node]) -> set[int]:
    """The columns that hold the largest share in every node."""
    shares = np.array([node.shares for node in nodes])
    return _in_every_row(shares >= shares.max(axis=1, keepdims=True) - _NOISE)


def _counted_columns(nodes: list[Node]) -> set[int]:
    """The columns outside which every node has just `loss` rows."""
    shares = np.array([node.shares for node in nodes])
    right = np.array([[1 - node.fields.loss / node.fields.rows] for node in nodes])
    slack = 0.0051 if shares.shape[1] >= 5 else 0.00051  # Two digits, or three at the least.
    return _in_every_row(abs(right - shares) <= slack)


def _in_every_row(holds: NDArray[np.bool_]) -> set[int]:
    return set(np.flatnonzero(holds.all(axis=0)).tolist())


def _costed_columns(by_label: dict[str, list[Node]], width: int) -> dict[str, set[int]]:
    """What holds whatever the costs, under which a label need not have the largest share."""
    possible = {}
    for label, nodes in by_label.items():
        faultless = [node.shares for node in nodes if node.fields.loss == 0]
        pure = {shares.index(max(shares)) for shares in faultless if max(shares) > 1 - _NOISE}
        possible[label] = pure or set(range(width))
    if width == len(by_label) == 2:
        # Any costs give the first class to the nodes whose first share is above some level.
        shares = {label: [n.shares[0] for n in nodes] for label, nodes in by_label.items()}
        low, high = sorted(shares, key=lambda label: (min(shares[label]), max(shares[label])))
        spread = max(shares[high]) - min(shares[low])
        if max(shares[low]) <= min(shares[high]) and spread > _NOISE:
            return {high: {0}, low: {1}}
    return possible


def _only_order(possible: dict[str, set[int]], width: int) -> list[str] | None:
    """The labels by column, if elimination leaves just one way to give each column a label."""
    order: dict[int, str] = {}
    waiting = dict(possible)
    while settled := [label for label in waiting if len(waiting[label] - order.keys()) == 1]:
        for label in settled:
            for column in waiting.pop(label) - order.keys():
                order[column] = label
    return [order[column] for column in range(width)] if len(order) == width else None
