"""Random PMML trees, and the standard's scoring procedure followed step by step on one row."""

import operator
from itertools import count

import numpy as np
from defusedxml.ElementTree import fromstring

from readers.pmml_text import (
    FALSE,
    TRUE,
    among,
    compound,
    document,
    mining_schema,
    node,
    simple,
    tree_model,
)

NUMERIC, CATEGORICAL = ["x", "y", "single", "whole"], ["closed", "open"]
COMPARISONS = {
    "lessThan": operator.lt,
    "lessOrEqual": operator.le,
    "greaterThan": operator.gt,
    "greaterOrEqual": operator.ge,
    "equal": operator.eq,
    "notEqual": operator.ne,
}
INVALID = object()


def cuts_of(field):
    return [1, 2, 3] if field == "whole" else [0.1, 0.3, 0.7]


def random_rows(rng, rows):
    near = [np.nextafter(0.1, 0), np.nextafter(0.3, 1), 0.7 + 1e-9, 0.7 - 1e-7]
    values = {field: [0.0, 0.1, 0.2, 0.3, 0.7, 1.0, *map(float, near)] for field in NUMERIC}
    values |= {"whole": range(5), "closed": "abcdabcdz", "open": "abcdz"}
    return [
        {field: None if rng.random() < 0.25 else rng.choice(own) for field, own in values.items()}
        for _ in range(rows)
    ]


def any_test(rng, field, depth=0):
    if rng.random() < 0.25 and depth < 2:
        other = rng.choice([field, rng.choice(NUMERIC + CATEGORICAL)])
        parts = [any_test(rng, each, depth + 1) for each in (field, other)]
        return compound(rng.choice(["and", "or", "xor"]), *parts)
    if rng.random() < 0.15:
        return simple(field, rng.choice(["isMissing", "isNotMissing"]))
    if field in NUMERIC:
        return simple(field, rng.choice(list(COMPARISONS)), rng.choice(cuts_of(field)))
    if rng.random() < 0.5:
        return simple(field, rng.choice(["equal", "notEqual"]), rng.choice("abcd"))
    return among(field, rng.sample("abcd", 2), rng.choice(["isIn", "isNotIn"]))


def partition(rng, field, ways):
    if field in CATEGORICAL:
        labels = rng.sample("abcd", rng.randint(ways, 4))
        return [among(field, labels[i::ways]) for i in range(ways)]
    below, above = rng.choice([("lessThan", "greaterOrEqual"), ("lessOrEqual", "greaterThan")])
    cuts = sorted(rng.sample(cuts_of(field), ways - 1))
    under, over = ([simple(field, how, cut) for cut in cuts] for how in (below, above))
    middle = [compound("and", over[0], under[1])] if ways == 3 else []
    return [under[0], *middle, over[-1]][:: rng.choice([1, -1])]


def siblings(rng):
    fields = rng.sample(NUMERIC + CATEGORICAL, 3)
    if rng.random() < 0.4:
        tests = [any_test(rng, rng.choice(fields[:2])) for _ in range(rng.randint(1, 3))]
        return [*tests, rng.choice([TRUE, TRUE, FALSE])]
    ways = rng.choice([2, 2, 3])
    children = list(
        zip(*(partition(rng, f, ways) for f in fields[: rng.randint(1, 3)]), strict=True)
    )
    rng.shuffle(children)
    lists = [[*own, *rng.choice([[], [], [], [FALSE], [TRUE]])] for own in children]
    return [compound("surrogate", *own) if len(own) > 1 else own[0] for own in lists]


def random_document(rng):
    numbers = count()

    def grow(predicate, depth):
        number = next(numbers)
        splits = depth == 0 or (depth < 3 and rng.random() < 0.3)
        grown = [grow(test, depth + 1) for test in siblings(rng)] if splits else []
        default = rng.choice(grown)[0] if grown else None
        return number, node(
            predicate, number, *(text for _, text in grown), id=number, defaultChild=default
        )

    treatments = {
        "closed": {
            "invalidValueTreatment": rng.choice(["returnInvalid", "asIs", "asMissing"]),
            "missingValueReplacement": rng.choice([None, None, "b"]),
        },
        "y": {"missingValueReplacement": rng.choice([None, 0.3])},
    }
    strategies = {
        "missingValueStrategy": rng.choice(
            ["none", "lastPrediction", "nullPrediction", "defaultChild", "weightedConfidence"]
        ),
        "noTrueChildStrategy": rng.choice(["returnNullPrediction", "returnLastPrediction"]),
    }
    return document(tree_model(grow(TRUE, 0)[1], mining_schema(treatments), **strategies))


def truth(predicate, row):
    tag = predicate.tag.partition("}")[2]
    if tag in ("True", "False"):
        return tag == "True"
    how = predicate.get("operator") or predicate.get("booleanOperator")
    if tag == "CompoundPredicate":
        parts = [truth(part, row) for part in predicate]
        if how == "surrogate":
            return next((part for part in parts if part is not None), None)
        if how == "and" and False in parts:
            return False
        if how == "or" and True in parts:
            return True
        if None in parts:
            return None
        return {"and": True, "or": False, "xor": sum(parts) % 2 == 1}[how]
    field = predicate.get("field")
    cell = row[field]
    if how in ("isMissing", "isNotMissing"):
        return (cell is None) == (how == "isMissing")
    if cell is None:
        return None
    if tag == "SimpleSetPredicate":
        return (f'"{cell}"' in predicate[0].text) == (how == "isIn")
    cast = str if field in CATEGORICAL else np.float32 if field == "single" else float
    return bool(COMPARISONS[how](cast(cell), cast(predicate.get("value"))))


def treated(model, row):
    row = dict(row)
    for mining in model.find("{*}MiningSchema"):
        name, invalid = mining.get("name"), mining.get("invalidValueTreatment")
        if name == "closed" and row[name] == "z" and invalid != "asIs":
            row[name] = None if invalid == "asMissing" else INVALID
        if row.get(name, 0) is None:
            row[name] = mining.get("missingValueReplacement")
    return row


def score(model, row):
    """None if the model gives no prediction."""
    strategy, at = model.get("missingValueStrategy"), model.find("{*}Node")
    while children := at.findall("{*}Node"):
        for child in children:
            answer = truth(child[0], row)
            if answer is None and strategy == "defaultChild":
                at = next(other for other in children if other.get("id") == at.get("defaultChild"))
                break
            if answer is None and strategy != "none":
                return float(at.get("score")) if strategy == "lastPrediction" else None
            if answer:
                at = child
                break
        else:
            stays = model.get("noTrueChildStrategy") == "returnLastPrediction"
            return float(at.get("score")) if stays else None
    return float(at.get("score"))


def scores(text, rows):
    """Pairs of a valid row and its score."""
    model = fromstring(text).find("{*}TreeModel")
    cleaned = [(row, treated(model, row)) for row in rows]
    return [(row, score(model, seen)) for row, seen in cleaned if seen["closed"] is not INVALID]
