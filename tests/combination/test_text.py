import re

import numpy as np
import pandas as pd

from combitree import BoostedCombination, CombinationTree
from experts import experts


def test_the_printout_gives_rules_rows_and_weights_in_the_users_words():
    y = np.array(["ill", "well"] * 20)
    truth, blank = (y == "well") * 1.0, np.full(40, 0.5)
    young = np.arange(40) < 10
    probas = {"scan": np.where(young, truth, blank), "blood": np.where(young, blank, truth)}
    tree = CombinationTree.arpacc().fit(pd.DataFrame({"age": range(40)}), y, probas)
    assert tree.export_text().splitlines() == [
        "Brier pooling of 2 models in 2 regions",
        "",
        "region 0 (10 rows): age <= 9",
        "  class        scan  blood",
        "  well vs ill  1.00   0.00",
        "  Brier score  0.00  0.500",
        "  outcome: well 50.0%",
        "",
        "region 1 (30 rows): age > 9",
        "  class         scan  blood",
        "  well vs ill   0.00   1.00",
        "  Brier score  0.500   0.00",
        "  outcome: well 50.0%",
        "",
        "probability = sum of weight * p, clipped and scaled to sum to one",
    ]


def rows_meeting(frame, condition):
    if missing_too := re.fullmatch(r"\((.*) or missing\)", condition):
        name = re.search(r"[abk]\b", missing_too[1])[0]
        return rows_meeting(frame, missing_too[1]) | frame[name].isna()
    if presence := re.fullmatch(r"(\w) is (\w+)", condition):
        return frame[presence[1]].isna() == (presence[2] == "missing")
    if members := re.fullmatch(r"k in \{(.*)\}", condition):
        return frame["k"].isin(members[1].split(", "))
    return frame.eval(condition)


def test_the_printed_rules_select_exactly_each_regions_rows():
    X, y, probas = experts(1500, classes=3)
    frame = pd.DataFrame({"a": X[:, 0].round(2), "b": X[:, 1].round(1)})
    frame["k"] = np.array([*"pqrs", None])[((X[:, 2] + 1) * 2.5).astype(int)]
    frame.loc[(y == 0) & (X[:, 3] > 0), "b"] = np.nan
    tree = CombinationTree(max_leaves=40, ccp_alpha=0, shrinkage=5).fit(frame, y, probas)
    regions = re.findall(r"region (\d+) \((\d+) rows\): (.*)", tree.export_text())
    assert len(regions) == 40
    for number, rows, rule in regions:
        chosen = np.all([rows_meeting(frame, part) for part in rule.split(" and ")], axis=0)
        assert chosen.sum() == int(rows), rule
        assert set(tree.apply(frame)[chosen]) == {int(number)}


def test_boosting_names_the_feature_along_which_trust_changes():
    X, y, probas = experts(1500)
    model = BoostedCombination().fit(pd.DataFrame(X, columns=[*"abcd"]), y, probas)
    assert re.search(r"change along\n +\d+%  a\n", model.export_text())
