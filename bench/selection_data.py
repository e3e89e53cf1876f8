"""Recorded outcomes of several options on the same rows. They are not shipped with the project.

A folder of them holds CSV files, compressed by xz:

NAME.csv.xz
    An ASlib scenario (Bischl and others, 2016; github.com/coseal/aslib_data), whose name starts
    with a capital. A row is an instance: its official `fold`, each solver's PAR10 time as
    `loss:SOLVER`, and its features.
services_TASK.csv.xz
    A FrugalML task (Chen, Zaharia and Zou, 2020; github.com/lchen001/FrugalML): the truth `y`, each
    service's `label:SERVICE`, and the free model's `label:free` and `confidence:free`.
prices.csv
    `task`, `service` and `price`, for 10,000 calls.
"""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd


def scenarios(folder: Path) -> Iterator[tuple[str, pd.DataFrame, pd.DataFrame, pd.Series]]:
    """Each one's name, features, run times and folds."""
    for path in sorted(folder.glob("[A-Z]*.csv.xz")):
        X = pd.read_csv(path)
        times = pd.DataFrame({c[5:]: X.pop(c) for c in list(X) if c.startswith("loss:")})
        folds = X.pop("fold")
        yield path.name.removesuffix(".csv.xz"), X, times, folds


def prices(folder: Path) -> dict[str, pd.Series]:
    """For each task, the services' prices."""
    table = pd.read_csv(folder / "prices.csv", index_col="service")
    return {task: rows["price"] for task, rows in table.groupby("task")}


def service_errors(folder: Path, task: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """What the free model said, and which services were wrong."""
    table = pd.read_csv(folder / f"services_{task}.csv.xz")
    labels = table.filter(like="label:").rename(columns=lambda name: name.removeprefix("label:"))
    X = pd.DataFrame({"label": labels["free"].astype(str), "confidence": table["confidence:free"]})
    return X, labels.ne(table["y"], axis=0).astype(float)
