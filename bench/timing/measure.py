"""Clocks and table cells."""

import re
import time
from collections.abc import Callable, Iterable
from typing import Any

from combitree import _core


def seconds(work: Callable[[], Any], budget: float = 0.6) -> float:
    """The quickest of as many runs as fit the budget, and at least one."""
    times: list[float] = []
    while sum(times) < budget and len(times) < 200:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def task_times(work: Callable[[], Any], runs: int) -> tuple[float, float]:
    """The time on one thread, Python's part included, and that of the longest chain of tasks."""
    wholes, chains = [], []
    for _ in range(runs):
        _core.time_tasks(True)
        start = time.perf_counter()
        work()
        wholes.append(time.perf_counter() - start)
        chains.append(wholes[-1] - _core.time_tasks(False))
    return min(wholes), min(chains)


def wanted(only: str, description: str) -> bool:
    return re.search(only, description) is not None


def duration(time: float) -> str:
    scale, unit = (1, "s") if time >= 1 else (1e3, "ms") if time >= 1e-3 else (1e6, "µs")
    return f"{float(f'{time * scale:.2g}'):g} {unit}"


def cell(ours: float, peer: float, peer_stopped: bool = False) -> str:
    """Our time and its ratio to the peer's, in bold if that misses the goal of one half."""
    ratio = f"{'< ' * peer_stopped}{float(f'{ours / peer:.2g}'):g}"
    return f"{duration(ours)} ({ratio})" if ours <= peer / 2 else f"{duration(ours)} (**{ratio}**)"


def versus(ours: Callable[[], Any], *peers: Callable[[], Any]) -> str:
    return cell(seconds(ours), min(map(seconds, peers)))


def row(cells: Iterable[str]) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def header(*titles: str) -> None:
    row(titles)
    row("---" for _ in titles)
