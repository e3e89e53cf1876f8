import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.meta_analysis import combine_effects

from combitree import compare_sites, load, save, site_counts
from consensus.oracles import build

TREE = build((0, 0.5, [0.8, 0.2], [0.4, 0.6]), classes=(False, True))
MEANS = build((0, 0.5, [0], [1]), classes=None)
SIZES = {"Oslo": 40, "Lima": 250, "Pune": 900, "Kobe": 3000, "Suva": 600}


def draw(seed, tree=TREE, rate=0.2, **shifts):
    """Each site's X and y. A site's shift adds to its rates, or to its skewed values."""
    rng, sites = np.random.default_rng(seed), {}
    for name, rows in SIZES.items():
        X = rng.random((rows, 3))
        mean = rate * (1 + 2 * (X[:, 0] > 0.5)) + shifts.get(name, 0)
        sites[name] = (
            X,
            mean + rng.exponential(size=rows) if tree is MEANS else rng.random(rows) < mean,
        )
    return sites


def report_of(sites, tree=TREE, **options):
    return compare_sites(
        tree, {k: site_counts(tree, *rows, **options) for k, rows in sites.items()}
    )


@pytest.mark.parametrize("tree", [TREE, MEANS], ids=["rates", "means"])
def test_pooling_agrees_with_statsmodels(tree):
    sites = draw(0, tree, Lima=0.25, Pune=0.1)
    for leaf in report_of(sites, tree).leaves:
        groups = [y[tree.apply(X) == leaf.leaf] * 1.0 for X, y in sites.values()]
        rows, means = np.array([[len(g), g.mean()] for g in groups]).T
        within = sum(len(g) * g.var() for g in groups) / (rows.sum() - len(rows))
        variance = within if tree is MEANS else np.concatenate(groups).var()
        wanted = combine_effects(means, variance / rows, method_re="dl")
        assert (leaf.value, leaf.i2) == pytest.approx((wanted.mean_effect_re, wanted.i2))
        usual, few_sites = np.array([1.96, stats.t.ppf(0.975, 4)]) * wanted.sd_eff_w_re
        assert 0.97 * usual < (leaf.high - leaf.low) / 2 <= few_sites
        own = leaf.sites["Oslo"]
        if tree is MEANS:
            interval = stats.ttest_1samp(groups[0], 0).confidence_interval()
        else:
            interval = stats.binomtest(int(groups[0].sum()), own.rows).proportion_ci(0.95, "wilson")
        assert own == pytest.approx((rows[0], means[0], *interval))


@pytest.mark.parametrize("tree, rate", [(TREE, 0.2), (TREE, 0.004), (MEANS, 1)])
def test_alike_sites_are_covered_and_seldom_called_odd(tree, rate):
    reports = [report_of(draw(seed, tree, rate), tree) for seed in range(200)]
    truth = rate + (tree is MEANS)
    assert np.mean([r.leaves[0].low <= truth <= r.leaves[0].high for r in reports]) > 0.92
    assert np.mean([bool(r.odd_sites) for r in reports]) < 0.09


@pytest.mark.parametrize("tree, shift", [(TREE, 0.15), (MEANS, 0.3)])
def test_an_odd_site_is_named_alone_even_if_it_is_the_largest(tree, shift):
    found = [report_of(draw(seed, tree, Kobe=shift), tree).odd_sites for seed in range(30)]
    assert found.count(["Kobe"]) >= 26


def test_small_counts_are_withheld_from_the_file(tmp_path):
    X = np.repeat([[0, 0, 0], [1, 0, 0]], [37, 20], axis=0)
    counts = site_counts(TREE, X, np.r_[np.arange(37) < 2, np.arange(20) < 10], min_count=5)
    save(counts, tmp_path / "counts.json")
    counts = load(tmp_path / "counts.json")
    assert (counts.rows.tolist(), counts.means.tolist()) == ([0, 20], [[0, 0], [0.5, 0.5]])
    assert "37" not in json.dumps(json.loads((tmp_path / "counts.json").read_text())["rows"])
    report = compare_sites(TREE, {"Oslo": counts})
    assert report.leaves[0].withheld == ("Oslo",) and np.isnan(report.leaves[0].value)
    save(report, tmp_path / "report.json")
    assert load(tmp_path / "report.json").export_text() == report.export_text()
    assert pd.DataFrame(report.leaves).rule.tolist() == ["x0 <= 0.5", "x0 > 0.5"]


def test_counts_for_another_tree_and_other_mistakes_are_named():
    counts = {"Oslo": site_counts(TREE, *draw(0)["Oslo"])}
    with pytest.raises(ValueError, match="'Oslo' counted by another tree"):
        compare_sites(build((0, 0.6, [1, 0], [0, 1]), classes=(False, True)), counts)
    with pytest.raises(ValueError, match="outcome is 'ill'"):
        compare_sites(TREE, counts, outcome="ill")
    with pytest.raises(TypeError, match="must come from site_counts"):
        compare_sites(TREE, {"Oslo": "counts.json"})
