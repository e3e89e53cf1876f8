"""A tree as indented text."""

from collections.abc import Callable, Collection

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
    lefts, features = splits.nodes.left.tolist(), splits.nodes.feature.tolist()
    for node, depth, parent, side in splits.nodes.walk():
        indent = "|   " * min(depth - 1, _MOST_INDENT) + f"[{depth}] " * (depth > _MOST_INDENT)
        missing = features[parent] in gaps
        line = "all rows" if parent < 0 else indent + splits.condition(parent, side, missing)
        if lefts[node] < 0:
            line += f": {describe(node)}  [leaf {node}]"
        if note and lefts[parent] == node and parent >= 0:
            line += f"  {note(parent)}"
        if parent >= 0 or lefts[node] < 0:
            lines.append(line)
    return "\n".join(lines)
