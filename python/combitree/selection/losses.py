"""The table of losses, and the options' prices."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from combitree.data.alignment import aligned
from combitree.data.labels import LabelIndex, label_text
from combitree.data.options import check_number

MOST_OPTIONS = 4096


def read_losses(
    losses: Any, rows: int, index: Any
) -> tuple[NDArray[Any] | None, NDArray[np.float64]]:
    """The options' names, or None for an array, and the (rows, options) losses.

    index: X's, if it has one, to line the rows up by.
    """
    names, losses = None, aligned(losses, index, "losses")
    if isinstance(losses, Mapping):
        losses = {k: aligned(v, index, f"losses of option {k!r}") for k, v in losses.items()}
    try:
        if isinstance(losses, Mapping):
            names, losses = list(losses), np.transpose([np.asarray(v) for v in losses.values()])
        elif hasattr(losses, "columns"):
            names = list(getattr(losses, "column_names", losses.columns))
        if isinstance(losses, np.ma.MaskedArray):
            losses = np.ma.filled(losses.astype(np.float64), np.nan)
        elif hasattr(losses, "iloc"):
            losses = losses.to_numpy(na_value=np.nan) if losses.isna().any(axis=None) else losses
        table = np.asarray(losses)
        if table.dtype.kind not in "biufO":
            raise TypeError
        table = table.astype(np.float64, copy=False)
    except (TypeError, ValueError):
        raise ValueError("losses must be a rectangular table of numbers") from None
    if table.ndim != 2 or len(table) != rows or not 1 <= table.shape[1] <= MOST_OPTIONS:
        raise ValueError(
            f"losses must have shape (rows, options), with X's {rows} rows and from 1 to "
            f"{MOST_OPTIONS} options; got shape {table.shape}"
        )
    if names is not None and len(set(map(label_text, names))) < len(names):
        raise ValueError(f"losses has two options of the same name: {names}")
    if not np.isfinite(table).all():
        row, option = np.argwhere(~np.isfinite(table))[0]
        raise ValueError(
            f"losses is {'NaN' if np.isnan(table[row, option]) else 'infinite'} in row {row} for "
            f"option {names[option] if names else int(option)!r}. Every option needs a finite loss "
            "in every row: give a failure or a timeout its penalty, or drop the row"
        )
    if names is None:
        return None, table
    if all(isinstance(name, int | np.integer) for name in names):
        return np.array(names), table
    return np.array([label_text(name) for name in names], dtype=object), table


def row_keys(losses: NDArray[np.float64]) -> NDArray[np.float64]:
    """A number for each row, which only rows with the same losses share."""
    shares = np.random.default_rng(0).random(losses.shape[1]) / losses.shape[1]
    keys: NDArray[np.float64] = (losses * shares).sum(axis=1)
    return keys


def read_prices(costs: Any, options: NDArray[Any]) -> NDArray[np.float64] | None:
    """In the options' order, from a mapping by name or a sequence."""
    if costs is None:
        return None
    known = options.tolist()
    if not hasattr(costs, "items"):
        if np.ndim(costs) != 1 or len(costs) != len(known):
            raise ValueError(
                f"costs must be a dict of each option's price, or a list of {len(known)} prices; "
                f"got {costs!r}"
            )
        costs = dict(zip(known, costs, strict=True))
    index, prices = LabelIndex(known, "costs"), np.full(len(known), np.nan)
    for name, price in costs.items():
        if (place := index.find(name)) is None:
            raise ValueError(f"costs has the unknown option {name!r}; losses has {known}")
        prices[place] = check_number(f"the price of {name!r} in costs", price)
    if unpriced := options[np.isnan(prices)].tolist():
        raise ValueError(f"costs has no price for {unpriced}; give 0 for an option that is free")
    return prices


def read_budget(budget: Any, prices: NDArray[np.float64] | None) -> float | None:
    if budget is None:
        return None
    if prices is None:
        raise ValueError("budget limits the mean price of a row, so it needs costs")
    if budget == np.inf:
        return None
    most = check_number("budget", budget, also="None")
    if most < prices.min():
        raise ValueError(
            f"budget is {most:g}, which is below the cheapest price in costs, {prices.min():g}. "
            "It is the most that a row may cost on average"
        )
    return most
