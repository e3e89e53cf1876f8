"""The steps around a regressor's scores: the centre of the forecasts, their gaps, and the unit."""

from collections.abc import Callable
from typing import Any

from combitree.export.sql.query import Query, counted, total

_LARGEST = 1e150  # `predict` refuses a forecast beyond this.


def forecast_outputs(
    blend: Any,
    levels: list[str] | None,
    given: list[list[str]],
    score: Callable[..., str],
    query: Query,
) -> list[tuple[str, str]]:
    """`given` has each model's columns, one for each level."""
    (clip,), (unit,), (by_spread,) = (blend.settings[n] for n in ("clip", "unit", "by_spread"))
    dialect, centres, gaps, spreads, sound = query.dialect, [], [], [], []
    for own in zip(*given, strict=True):
        wild = total((f"(ABS({p}) > {_LARGEST}) IS TRUE" for p in own), " OR ")
        present = query.define("answers", f"CASE WHEN NOT ({wild}) THEN {counted(own)} END")
        forecasts = _near_median(list(own), clip, query) if clip else own
        centre = query.define(
            "centre", f"({total(f'COALESCE({p}, 0)' for p in forecasts)}) / {present}"
        )
        gaps.append([query.define("gap", f"COALESCE({p} - {centre}, 0)") for p in forecasts])
        spreads.append(f"({total(f'ABS({gap})' for gap in gaps[-1])}) / {present}")
        centres.append(centre)
        sound.append(f"{present} > 0")
    scale = dialect.real(unit)
    if by_spread:
        scale = query.define("unit", f"{scale} * ({total(spreads)}) / {blend.width}")
    if "level" in blend.settings:
        origin, step, limit = blend.settings["level"]
        level = query.define(
            "level", f"({centres[0]} - {dialect.real(origin)}) / {dialect.real(step)}"
        )
        held = query.held(level, dialect.real(-limit), dialect.real(limit))
        gaps[0].append(query.define("level", f"{scale} * ({held})"))
    answered = query.define("answered", total(sound, " AND "))
    answers = [
        query.define("answer", f"{centre} + {score(place, gaps[place], scale)}")
        for place, centre in enumerate(centres)
    ]
    if len(answers) > 1:  # Quantiles never cross.
        answers = [
            dialect.nth.format(dialect.listed(answers), n, n + 1) for n in range(len(answers))
        ]
    answers = [f"CASE WHEN {answered} THEN {answer} END" for answer in answers]
    if levels is None:
        return [("prediction", answers[0])]
    quantiles = {f"q_{level}": answer for level, answer in zip(levels, answers, strict=True)}
    median = {"prediction": quantiles["q_0.5"]} if "q_0.5" in quantiles else {}
    return list((median | quantiles).items())


def _near_median(forecasts: list[str], deviations: float, query: Query) -> list[str]:
    dialect = query.dialect
    median = query.define("median", dialect.median.format(dialect.listed(forecasts)))
    spread = dialect.median.format(dialect.listed([f"ABS({p} - {median})" for p in forecasts]))
    reach = query.define("reach", f"{dialect.real(deviations)} * {spread}")
    low, high = f"{median} - {reach}", f"{median} + {reach}"
    return [query.define("held", query.held(p, low, high)) for p in forecasts]
