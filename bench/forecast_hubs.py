"""A week-by-week replay of forecast hubs, beside the ensemble that each hub published.

A season is a file flusight_YEAR.csv.xz or covid_YEAR.csv.xz, with the columns `reference_date`,
`location`, `horizon` in weeks, `model`, the outcome `y`, and the quantiles `q05` to `q95`.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import TimeSeriesSplit

QUANTILES = {"q05": 0.05, "q25": 0.25, "q50": 0.5, "q75": 0.75, "q95": 0.95}
LEVELS = np.array([*QUANTILES.values()])
ENSEMBLES = {"flusight": "FluSight-ensemble", "covid": "CovidHub-ensemble"}
FIRST_WEEKS = 5  # Scoring starts once this many weeks' forecasts have an outcome.


@dataclass(frozen=True)
class Season:
    """Rows are in time order, and counts are on the scale log(1 + count)."""

    X: pd.DataFrame
    y: np.ndarray
    week: np.ndarray
    teams: np.ndarray  # (rows, teams, levels), NaN where a team sent nothing.
    published: np.ndarray

    def weeks(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """The rows whose outcome was known in each scored week, and that week's own."""
        for now in np.unique(self.week):
            known = np.flatnonzero(self.week + self.X["horizon"] < now)
            if len(np.unique(self.week[known])) >= FIRST_WEEKS:
                yield known, np.flatnonzero(self.week == now)

    def loss(self, rows: np.ndarray, quantiles: np.ndarray) -> float:
        short = self.y[rows, None] - quantiles
        return float(np.sum(short * (LEVELS - (short < 0))))


def read_season(path: Path) -> Season:
    long = pd.read_csv(path, dtype={"location": str}, parse_dates=["reference_date"])
    tasks = long.groupby(["reference_date", "location", "horizon"])
    X, (team, names) = tasks["y"].first().reset_index(), long["model"].factorize(sort=True)
    sent = np.full((len(X), len(names), len(LEVELS)), np.nan)
    sent[tasks.ngroup(), team] = np.log1p(long[[*QUANTILES]].clip(lower=0))
    ensemble = names.get_loc(ENSEMBLES[path.name.partition("_")[0]])
    teams, date, y = np.delete(sent, ensemble, axis=1), X.pop("reference_date"), X.pop("y")
    medians = pd.DataFrame(teams[:, :, len(LEVELS) // 2])
    X = X.assign(level=medians.median(axis=1), spread=medians.std(axis=1, ddof=0))
    week = (date - date.min()).dt.days.to_numpy() // 7
    return Season(X, np.log1p(y.to_numpy()), week, teams, sent[:, ensemble])


def replay(path: Path, combiners: dict[str, Any]) -> dict[str, float]:
    """Each combiner's total pinball loss, when it is fitted anew every week."""
    season, losses = read_season(path), []
    X, y, teams = season.X, season.y, season.teams
    for known, new in season.weeks():
        weeks, week = np.unique(season.week[known], return_inverse=True)
        folds = [
            (np.flatnonzero(week <= past[-1]), np.flatnonzero(np.isin(week, ahead)))
            for past, ahead in TimeSeriesSplit(3).split(weeks)
        ]
        answers = {"Published": season.published[new], "Median": np.nanmedian(teams[new], axis=1)}
        for name, make in combiners.items():
            model = make("quantile", quantiles=LEVELS, cv=folds)
            model.fit(X.iloc[known], y[known], teams[known])
            answers[name] = model.predict(X.iloc[new], teams[new])
        losses.append({name: season.loss(new, answer) for name, answer in answers.items()})
    return pd.DataFrame(losses).sum(skipna=False).to_dict()


def seasons(folder: Path) -> list[Path]:
    return [path for hub in ENSEMBLES for path in sorted(folder.glob(f"{hub}_*.csv.xz"))]
