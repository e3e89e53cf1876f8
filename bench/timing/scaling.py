"""How time and memory grow with the rows, and what a second thread gives. Memory needs Linux."""

import ctypes
import multiprocessing
import re
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

from combitree import BoostedCombination, CombinationTree
from timing.measure import header, row, seconds
from timing.shapes import Shape, problem

FIXED = {"max_leaves": 50, "shrinkage": 100, "ccp_alpha": 0}
MODELS = {
    "Brier tree": CombinationTree("brier", **FIXED),
    "Logit tree": CombinationTree(**FIXED),
    "Default tree": CombinationTree(),
    "Boosted": BoostedCombination(),
    "Exact": CombinationTree.arpacc(),
}
WIDE = Shape(rows=20_000, models=16, classes=26)


def resident(field: str) -> int:
    return 1024 * int(re.search(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[1])


def measure(model: Any, shape: Shape) -> tuple[float, int, int]:
    """Seconds, peak bytes beyond the inputs, and the inputs' bytes."""
    data = problem(shape)
    ctypes.CDLL(None).malloc_trim(0)  # Or the fit could reuse freed memory unseen.
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    before = resident("VmRSS")
    model.set_params(n_jobs=shape.threads)
    first = seconds(lambda: model.fit(data.X, data.y, data.probas), 1e-9)
    peak = resident("VmHWM") - before
    time = first if first > 4 else seconds(lambda: model.fit(data.X, data.y, data.probas), 2)
    return time, peak, data.X.nbytes + data.y.nbytes + data.probas.nbytes


def in_new_process(model: Any, shape: Shape) -> tuple[float, int, int]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(measure, model, shape).result()


def run(only: str) -> None:
    header("Fit", "10x rows: time", "memory", "Two threads", "Memory / inputs", "16 x 26")
    for name, model in MODELS.items():
        if only not in name:
            continue
        rows = 200_000 if name == "Exact" else 1_000_000
        shapes = Shape(rows // 10), Shape(rows), Shape(rows, threads=1), WIDE
        small, large, serial, wide = (in_new_process(model, shape) for shape in shapes)
        ratios = large[0] / small[0], large[1] / small[1], serial[0] / large[0]
        row([name, *(f"{r:.1f}x" for r in ratios), *(f"{m[1] / m[2]:.2f}" for m in (large, wide))])
