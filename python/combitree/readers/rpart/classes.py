"""Which class each column of shares stands for. The printout does not say."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from combitree.data.cells import label_text
from combitree.readers.refusals import FileFault, excerpt
from combitree.readers.rpart.lines import Node

_ASK = "classes=[...], in the order that attr(fit, 'ylevels') gives in R"


def class_order(nodes: list[Node], given: NDArray[Any] | None) -> list[str]:
    """The label of each column: those that the printout proves, or else the ones `given`."""
    width = len(nodes[0].shares)
    by_label: dict[str, list[Node]] = {}
    for node in nodes:
        by_label.setdefault(node.fields.value, []).append(node)
    if len(by_label) > width:
        raise FileFault(None, f"the nodes name {len(by_label)} classes, but have {width} shares")

    plain = {label: _plain_columns(own) for label, own in by_label.items()}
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
    return order


def _plain_columns(nodes: list[Node]) -> set[int]:
    """The columns that, in each node, hold the largest share and leave `loss` rows misplaced."""
    shares = np.array([node.shares for node in nodes])
    rows, loss = np.array([(node.fields.rows, node.fields.loss) for node in nodes]).T[..., None]
    slack = 0.0051 if shares.shape[1] >= 5 else 0.00051  # Two digits, or three at the least.
    fits = (shares == shares.max(axis=1, keepdims=True)) & (abs(1 - loss / rows - shares) <= slack)
    return set(np.flatnonzero(fits.all(axis=0)).tolist())


def _costed_columns(by_label: dict[str, list[Node]], width: int) -> dict[str, set[int]]:
    """What holds whatever the costs, under which a label need not have the largest share."""
    possible = {}
    for label, nodes in by_label.items():
        pure = {int(np.argmax(n.shares)) for n in nodes if n.fields.loss == 0 and 1 in n.shares}
        possible[label] = pure or set(range(width))
    if width == len(by_label) == 2:
        # Any costs give the first class to the nodes whose first share is above some level.
        shares = {label: [n.shares[0] for n in nodes] for label, nodes in by_label.items()}
        low, high = sorted(shares, key=lambda label: (min(shares[label]), max(shares[label])))
        if max(shares[low]) <= min(shares[high]) and min(shares[low]) < max(shares[high]):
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
