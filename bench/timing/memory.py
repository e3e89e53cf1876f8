"""A fit's peak memory beyond its inputs, as a share of their size. It needs Linux, but no quiet."""

import ctypes
import multiprocessing
import re
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import clone

from timing.measure import header, row, wanted
from timing.scaling import MODELS, maker
from timing.shapes import Problem, Shape

FITS = [name for name in MODELS if name not in ("Brier tree", "Logit tree", "Exact")]
ROWS = 300_000


def narrowed(data: Problem, X: type = np.float64, probas: type = np.float64) -> Problem:
    return Problem((20 * data.X).astype(X), data.y, data.probas.astype(probas))


def widened(data: Problem) -> Problem:
    """Beside the 20 columns, 20,000 that hold about 20 entries a row."""
    shape = len(data.y), 20_000
    rare = sparse.random(*shape, density=0.001, random_state=np.random.default_rng(0))
    return replace(data, X=sparse.hstack([sparse.csr_matrix(data.X), rare], format="csr"))


def categorised(data: Problem) -> Problem:
    frame = pd.DataFrame(data.X).add_prefix("x")
    for name in frame.columns[-5:]:
        frame[name] = pd.Categorical(pd.qcut(frame[name], 5000, labels=False))
    return replace(data, X=frame)


INPUTS = {
    "float64": (Shape(ROWS), narrowed),
    "float32 X": (Shape(ROWS), partial(narrowed, X=np.float32)),
    "int8 X": (Shape(ROWS), partial(narrowed, X=np.int8)),
    "int8 X, float32 predictions": (Shape(ROWS), partial(narrowed, X=np.int8, probas=np.float32)),
    "sparse X, 20,000 columns": (Shape(ROWS // 3), widened),
    "5 columns of 5,000 categories": (Shape(ROWS), categorised),
    "64 models": (Shape(ROWS // 6, models=64), narrowed),
}


def size(part: Any) -> int:
    if sparse.issparse(part):
        return part.data.nbytes + part.indices.nbytes + part.indptr.nbytes
    return part.memory_usage(deep=True).sum() if isinstance(part, pd.DataFrame) else part.nbytes


def resident(field: str) -> int:
    return 1024 * int(re.search(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[1])


def share(model: Any, data: Problem) -> float:
    inputs = data.X, data.y, data.probas
    clone(model).fit(*(part[:200] for part in inputs))  # Loads the code, which is not to count.
    ctypes.CDLL(None).malloc_trim(0)  # Or the fit could reuse freed memory unseen.
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    before = resident("VmRSS")
    clone(model).fit(*inputs)
    return (resident("VmHWM") - before) / sum(map(size, inputs))


def shares(name: str) -> list[str]:
    (shape, convert), cells = INPUTS[name], []
    for fit in FITS:
        model = MODELS[fit].set_params(n_jobs=shape.threads)
        found = share(model, convert(maker(model)(shape)))
        cells.append(f"{found:.2f}" if found < 1 else f"**{found:.2f}**")
    return cells


def run(only: str) -> None:
    header("Inputs", "Rows", *FITS)
    for name, (shape, _) in INPUTS.items():
        if wanted(only, name):
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                row([name, f"{shape.rows:,}", *process.submit(shares, name).result()])
