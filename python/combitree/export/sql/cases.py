"""Trees and tables as CASE expressions."""

from collections.abc import Callable, Mapping

from combitree.export.sql.features import Features
from combitree.tree.nodes import Nodes, Way
from combitree.tree.predicates import Predicates

_MOST_LISTED = 32  # A longer table is halved, since a database tries its entries in turn.


def tree_case(nodes: Nodes, features: Features, result: Callable[[int], str]) -> str:
    """The `result` of the node where a row ends, or NULL if the tree refuses the row.

    One side of each split nests, and the other carries on in the same CASE. The smaller one nests,
    so a tree of any depth needs at most log2(leaves) levels. SQLite parses few more than a dozen.
    """
    predicates, sizes = Predicates(nodes), [1] * len(nodes.left)
    lefts, rights = nodes.left.tolist(), nodes.right.tolist()
    for node in nodes.splits[::-1].tolist():
        sizes[node] = sizes[lefts[node]] + sizes[rights[node]]

    def case(node: int, indent: str) -> str:
        lines, inner = [], indent + "  "
        while lefts[node] >= 0:
            small, large, nested = lefts[node], rights[node], Way.LEFT
            if sizes[small] > sizes[large]:
                small, large, nested = large, small, Way.RIGHT
            for way, holds in _turns(predicates, node, 1 - nested, features):
                end = (
                    case(small, inner)
                    if way is nested
                    else result(node)
                    if way is Way.STAY
                    else "NULL"
                )
                lines.append(f"WHEN {holds} THEN {end}")
            node = large
        if not lines:
            return result(node)
        return inner.join(["CASE", *lines, f"ELSE {result(node)}"]) + f"{indent}END"

    return case(0, "\n  ")


def lookup(key: str, entries: Mapping[int, str], space: str = " ") -> str:
    """The entry for the whole number in the column `key`, or NULL if that is."""
    keys = sorted(entries)
    if len(keys) <= _MOST_LISTED:
        return space.join([f"CASE {key}", *(f"WHEN {k} THEN {entries[k]}" for k in keys), "END"])
    step = -(-len(keys) // _MOST_LISTED) if len(keys) > _MOST_LISTED**2 else _MOST_LISTED
    parts = (keys[at : at + step] for at in range(0, len(keys), step))
    lines = (f"WHEN {key} <= {p[-1]} THEN {lookup(key, {k: entries[k] for k in p})}" for p in parts)
    return "\n    ".join(["CASE", *lines]) + "\n  END"


def _turns(
    predicates: Predicates, node: int, onwards: int, features: Features
) -> list[tuple[Way, str]]:
    """The test for each way out of a split, but for the one that goes `onwards`."""
    if not predicates.has_surrogates(node):
        ways = predicates.ways(node).items()
        return [(way, features.holds(cells)) for way, cells in ways if way != onwards]
    tests, fallback = predicates.tests(node), predicates.fallbacks[node]
    steps = [(way, features.holds(cells)) for test in tests for way, cells in test.items()]
    whens = " ".join(f"WHEN {holds} THEN {way:d}" for way, holds in steps)
    taken = sorted({fallback, *(way for way, _ in steps)})
    return [(w, f"CASE {whens} ELSE {fallback:d} END = {w:d}") for w in taken if w != onwards]
