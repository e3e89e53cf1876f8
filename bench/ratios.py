"""What the accuracy benchmarks of the combiners share: a cache, and tables of ratios."""

from pathlib import Path

import joblib
import pandas as pd
from scipy.stats import gmean

cached = joblib.Memory(Path(__file__).parents[1] / "build" / "bench-cache", verbose=0).cache


def report(title: str, losses: dict[tuple[str, str], dict[str, float]], baseline: str) -> None:
    """Prints {(group, case): {combiner: loss}} as ratios to the baseline's, then their summary."""
    table = pd.DataFrame(losses).T
    ratios = table.div(table.pop(baseline), axis=0)
    summary = ratios.groupby(level=0, sort=False).agg(gmean).T.assign(worst=ratios.max())
    cases = ratios.sort_index().reset_index(names=["Group", "Case"])
    print(f"## {title}, as a ratio to: {baseline}", end="\n\n")
    print(cases.to_markdown(index=False, floatfmt=".3f"), end="\n\n")
    print(summary.to_markdown(floatfmt=".3f"), end="\n\n", flush=True)
