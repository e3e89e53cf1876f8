"""A tree as indented text."""

from collections.abc import Callable, Collection

from combitree.tree.nodes import Way
from combitree.tree.splits import Splits

_MOST_INDENT = 40  # Deeper levels are numbered, so that a printout grows only with its nodes.


def outline(
    splits: Splits,
    describe: Callable[[int], str],
    note: Callable[[int], str] | None = None,
    with_gaps: Collection[int] = (),
) -> str:
    """One line a branch. `describe` gives a leaf's text, and `note` what to print beside a split.

    Splits on the features `with_gaps` say which branch takes missing values.
    """
    lines, gaps = [], set(with_gaps)
    for node, depth, parent, side in splits.nodes.walk():
        indent = "|   " * min(depth - 1, _MOST_INDENT) + f"[{depth}] " * (depth > _MOST_INDENT)
        missing = splits.nodes.feature[parent] in gaps
        line = "all rows" if parent < 0 else indent + splits.condition(parent, side, missing)
        if splits.nodes.is_leaf(node):
            line += f": {describe(node)}  [leaf {node}]"
        if note and parent >= 0 and side == Way.LEFT:
            line += f"  {note(parent)}"
        if parent >= 0 or splits.nodes.is_leaf(node):
            lines.append(line)
    return "\n".join(lines)
