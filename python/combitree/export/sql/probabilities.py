"""The steps around a classifier's scores: from the models' probabilities, and back to them."""

from collections.abc import Callable, Sequence
from typing import Any

from combitree.data.labels import label_text
from combitree.export.sql.query import Query, counted, total

_STRAY = 1e-6  # How far below zero floating-point error may take a probability.
# PostgreSQL raises an error where a product or a power underflows.
_TINY, _LEAST_POWER = 1e-100, -500

Lines = list[list[str]]


def probability_outputs(
    blend: Any, classes: Any, given: Lines, score: Callable[..., str], query: Query
) -> list[tuple[str, str]]:
    """`given` has each model's columns: one for each class, or the second of two alone."""
    if blend.loss == "scores":
        shares, faults = _calibrated(blend.settings, given, query)
    else:
        shares, faults = (_paired if blend.width == 2 else _normalised)(given, query)
    answering = counted(own[0] for own in shares)
    present = query.define(
        "answers", f"CASE WHEN NOT ({total(faults, ' OR ')}) THEN {answering} END"
    )

    def mean(name: str, columns: Sequence[str]) -> str:
        return query.define(name, f"({total(f'COALESCE({c}, 0)' for c in columns)}) / {present}")

    scores = []
    for output, c in enumerate([1] if blend.width == 2 else range(blend.width)):
        inputs = [query.define("input", _input(blend, own[c], query)) for own in shares]
        usual = mean("mean_input", inputs)
        scores.append(
            score(output, [query.define("filled", f"COALESCE({z}, {usual})") for z in inputs])
        )
    if blend.loss == "brier":
        means = [mean("mean", [own[c] for own in shares]) for c in range(blend.width)]
        masses = _clipped(scores, means, blend.settings["floor"][0], query)
    else:
        masses = _powers(scores, query)
    whole = query.define("total", f"CASE WHEN {present} > 0 THEN NULLIF({total(masses)}, 0) END")
    top = query.greatest(masses)
    labels = " ".join(
        f"WHEN {mass} THEN {query.dialect.label(label)}"
        for mass, label in zip(masses, classes, strict=True)
    )
    return [
        ("prediction", f"CASE WHEN {whole} > 0 THEN CASE {top} {labels} END END"),
        *((f"p_{label_text(c)}", f"{m} / {whole}") for c, m in zip(classes, masses, strict=True)),
    ]


def _positive(p: str) -> str:
    return f"CASE WHEN {p} < {_TINY} THEN 0 WHEN {p} > 2 THEN 2 ELSE {p} END"


def _paired(given: Lines, query: Query) -> tuple[Lines, list[str]]:
    """Each model's share for each class, and the tests for a row that `predict` would refuse."""
    shares, faults = [], []
    for (p,) in given:
        second = query.define("p", f"CASE WHEN {p} > 1 THEN 1 ELSE {_positive(p)} END")
        shares.append([f"(1 - {second})", second])
        faults.append(f"({p} NOT BETWEEN {-_STRAY} AND {1 + _STRAY}) IS TRUE")
    return shares, faults


def _normalised(given: Lines, query: Query) -> tuple[Lines, list[str]]:
    shares, faults, slack = [], [], min(0.02 + 0.005 * len(given[0]), 0.3)
    for own in given:
        whole = query.define("sum", total(map(_positive, own)))
        shares.append([query.define("p", f"{_positive(p)} / NULLIF({whole}, 0)") for p in own])
        sound = f"ABS({whole} - 1) <= {slack} AND {query.least(own)} >= {-_STRAY}"
        faults.append(f"({counted(own)} IS NOT NULL AND ({sound}) IS NOT TRUE)")
    return shares, faults


def _calibrated(settings: Any, given: Lines, query: Query) -> tuple[Lines, list[str]]:
    shares, faults, real = [], [], query.dialect.real
    names = ("origin", "lowest", "highest", "offset", "slope", "shape")
    for (x,), *scale in zip(given, *(settings[name] for name in names), strict=True):
        origin, lowest, highest, offset, slope, shape = scale
        held = query.held(x, real(lowest), real(highest))
        if shape:
            held = query.define("held", held)
            held = f"LN(ABS({held}))" if shape == 1 else f"(LN({held}) - LN(1 - {held}))"
        odds = query.define("odds", f"{real(offset)} + {real(slope)} * ({held} - {real(origin)})")
        p = f"1 / (1 + EXP(-{query.held(odds, str(_LEAST_POWER), str(-_LEAST_POWER))}))"
        if slope == offset == 0 and lowest == highest:  # It had no record, so it has no scale.
            p = f"CAST(NULL AS {query.dialect.double})"
        second = query.define("p", p)
        shares.append([f"(1 - {second})", second])
        faults.append(f"(ABS({x}) > 1e300) IS TRUE")
    return shares, faults


def _input(blend: Any, p: str, query: Query) -> str:
    s = query.dialect.real(blend.settings["smoothing"][0])
    log_odds = f"LN(({p} + {s}) / (1 - {p} + {s}))"
    return {
        "two_classes": log_odds,
        "scores": log_odds,
        "many_classes": f"LN({p} + {s})",
        "one_against_rest": f"{log_odds} / 2",
        "brier": p,
    }[blend.loss]


def _powers(scores: list[str], query: Query) -> list[str]:
    """The softmax, before it is scaled to sum to one."""
    scores = ["0", *scores] if len(scores) == 1 else scores
    top = query.define("top", query.greatest(scores))
    gaps = (query.greatest([f"{score} - {top}", str(_LEAST_POWER)]) for score in scores)
    return [query.define("mass", f"EXP({gap})") for gap in gaps]


def _clipped(scores: list[str], means: list[str], floor: float, query: Query) -> list[str]:
    scores = [f"(1 - {scores[0]})", *scores] if len(scores) == 1 else scores
    top, least = query.define("top", query.greatest(scores)), query.dialect.real(floor)
    return [
        query.define(
            "mass", f"CASE WHEN {top} > 0 THEN {query.held(s, f'{least} * {m}', '1')} ELSE {m} END"
        )
        for s, m in zip(scores, means, strict=True)
    ]
