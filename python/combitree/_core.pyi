from typing import Any, NotRequired, TypedDict

import numpy as np
from numpy.typing import NDArray

# runtime

def uses_avx2() -> bool: ...
def require_memory(bytes: float, what: str) -> None: ...

# table

class Table:
    def __init__(self, *args: Any) -> None:
        """Table(matrix), or Table(rows, width, {index: cells or sparse (rows, values)})."""
    @property
    def rows(self) -> int: ...

# combination

MOST_MODELS: int
MOST_CLASSES: int

def optimal_weights(errors: NDArray[np.float64]) -> NDArray[np.float64]: ...
def deal_rows(labels: NDArray[np.int32], parts: int, seed: int) -> NDArray[np.int32]: ...
def grow_tree(
    training: Any, roles: NDArray[np.int8], options: dict[str, Any], threads: int, on_progress: Any
) -> dict[str, Any]: ...
def boost(
    training: Any, roles: NDArray[np.int8], options: dict[str, Any], threads: int, on_progress: Any
) -> dict[str, Any]: ...

class Blend:
    def __init__(
        self,
        pooling: str,
        floor: float,
        models: int,
        classes: int,
        regions: Tree,
        corrections: list[list[Tree]],
    ) -> None: ...
    def arguments(self) -> tuple[str, float, int, int, Tree, list[list[Tree]]]: ...
    def predict(
        self, table: Table, probas: Any, names: list[str], threads: int
    ) -> NDArray[np.float64]: ...
    def weights(self, table: Table, threads: int) -> NDArray[np.float64]: ...
    def intercepts(self, table: Table, threads: int) -> NDArray[np.float64]: ...
    @property
    def pooling(self) -> str: ...
    @property
    def regions(self) -> Tree: ...
    @property
    def features(self) -> list[int]: ...

# tree

class TreeState(TypedDict):
    left: NDArray[np.int64]  # -1 at a leaf, else after the node itself
    right: NDArray[np.int64]
    feature: NDArray[np.int64]
    threshold: NDArray[np.float64]  # x <= threshold goes left
    fallback: NDArray[np.int64]  # combitree.splits.Way
    count: NDArray[np.float64]
    label: NDArray[np.int64]  # -1: the largest share
    values: NDArray[np.float64]  # (nodes, width)
    # (node, left codes, right codes), codes ascending
    sets: list[tuple[int, list[int], list[int]]]
    # (node, feature, threshold or None, left codes, right codes, reversed), in the order tried
    surrogates: list[tuple[int, int, float | None, list[int], list[int], bool]]
    # Only in trees that place categories on neither side: (node, 0 for its rule or k for its k-th
    # surrogate, codes that stay, codes refused, the Way of the rest or None if as for missing)
    unlisted: NotRequired[list[tuple[int, int, list[int], list[int], int | None]]]

class Tree:
    def __init__(self, state: TreeState) -> None: ...
    def state(self) -> TreeState: ...
    def route(self, table: Table, threads: int, mark_refused: bool = False) -> NDArray[np.int32]:
        """Each row's last node. With `mark_refused`, it is ~node if that split refuses the row."""
    @property
    def size(self) -> int: ...
    @property
    def width(self) -> int: ...
    @property
    def n_leaves(self) -> int: ...
    @property
    def features(self) -> list[int]: ...
    @property
    def leaves(self) -> list[int]: ...
