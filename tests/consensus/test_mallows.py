import pickle
from collections import Counter

import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import chisquare
from sklearn.exceptions import ConvergenceWarning

from combitree import ConsensusTree, MallowsMixture, MallowsModel
from consensus.oracles import all_outlines, mallows_fit, outline_of, paths, topology, tree_of

CENTRE = (0, (1, None, (0, None, None)), None)
OTHER = (2, None, (3, (4, None, None), (1, None, None)))
THIRD = (4, (3, None, None), (0, None, None))


def draws(outline, tau, n, seed=0, features=5, depth=4):
    return MallowsModel(tree_of(outline, features), tau, max_depth=depth).sample(n, seed)


@pytest.fixture(scope="module")
def whole_space():
    return [tree_of(outline) for outline in all_outlines(3, 3)]


@pytest.mark.parametrize("centre", [None, CENTRE, all_outlines(3, 3)[-1]])
@pytest.mark.parametrize("tau, weights", [(0, [1]), (0.8, [1]), (3, [2, 0.7, 0.2])])
def test_the_normaliser_is_the_sum_over_every_tree(whole_space, centre, tau, weights):
    model = MallowsModel(tree_of(centre), tau, 3, 3, depth_weights=weights)
    distances = np.array([topology(centre, tree, weights) for tree in all_outlines(3, 3)])
    wanted = -tau * distances - logsumexp(-tau * distances)
    np.testing.assert_allclose(model.log_prob(whole_space), wanted, atol=1e-11)
    assert model.mean_distance == pytest.approx(np.exp(wanted) @ distances)


def test_draws_follow_the_probabilities():
    space = all_outlines(3, 2)
    model = MallowsModel(tree_of((1, (0, None, None), None)), 0.7, max_depth=2)
    counts = Counter(map(outline_of, model.sample(8000)))
    expected = 8000 * np.exp(model.log_prob(map(tree_of, space)))
    assert chisquare([counts[outline] for outline in space], expected).pvalue > 0.01


def test_draws_depend_on_the_seed_alone():
    model = MallowsModel(tree_of(CENTRE), 2)
    first = list(map(outline_of, model.sample(50, 1, n_jobs=1)))
    assert first == list(map(outline_of, pickle.loads(pickle.dumps(model)).sample(50, 1, n_jobs=3)))
    assert first != list(map(outline_of, model.sample(50, 2)))


def test_infinite_precision_and_foreign_features_give_probability_zero():
    centre, foreign = tree_of(CENTRE), tree_of((2, None, None))
    certain = MallowsModel(centre, np.inf)
    assert certain.log_prob([centre, foreign]).tolist() == [0, -np.inf]
    assert set(map(outline_of, certain.sample(20))) == {CENTRE}
    assert MallowsModel(centre, 1, ["x1", "x0"]).log_prob(foreign) == -np.inf


def test_bad_models_are_refused():
    centre = tree_of(CENTRE)
    for arguments, message in [
        ((centre, -1), "tau must be"),
        (([centre, centre], 1), "center must be one tree"),
        ((centre, 1, 1), "features must include"),
        ((centre, 1, ["age"]), "features has 'age'"),
        ((centre, 1, 3, 31), "max_depth must be"),
    ]:
        with pytest.raises(ValueError, match=message):
            MallowsModel(*arguments)
    with pytest.raises(MemoryError, match="a sample of this n"):
        MallowsModel(centre, 0, max_depth=30).sample(1000)


@pytest.mark.parametrize("seed", range(8))
def test_the_mle_is_the_best_of_every_centre(seed):
    space, rng = all_outlines(2, 3), np.random.default_rng(seed)
    weights = [(1,), (2, 1, 0.5)][seed % 2]
    trees = draws(space[rng.integers(len(space))], rng.uniform(0.3, 1.5), 9, seed, 2, 3)
    sample = list(map(outline_of, trees))

    def shape(outline):
        return outline and (0, *sorted(map(shape, outline[1:]), key=str))

    nearest = {}  # Centres of one shape have one normaliser.
    for centre in sorted(space, key=lambda c: sum(topology(c, s, weights) for s in sample)):
        nearest.setdefault(shape(centre), centre)
    best = max(mallows_fit(centre, sample, space, weights)[1] for centre in nearest.values())
    fitted = ConsensusTree("mle", max_depth=3, depth_weights=weights).fit(trees)
    tau, likelihood = mallows_fit(outline_of(fitted.tree_), sample, space, weights)
    assert fitted.tau_ == pytest.approx(tau)
    assert fitted.log_likelihood_ == pytest.approx(likelihood) == best


@pytest.mark.parametrize("weights, radius", [((1,), 5), ((1, 0.3, 0.7), 4.1), ((1,), 99)])
def test_a_radius_sums_only_the_near_trees(weights, radius):
    trees = draws(CENTRE, 3, 60, features=2, depth=3)
    fitted = ConsensusTree("mle", max_depth=3, depth_weights=weights, radius=radius).fit(trees)
    sample = list(map(outline_of, trees))
    wanted = mallows_fit(CENTRE, sample, all_outlines(2, 3), weights, radius + 1e-9)
    assert (fitted.tau_, fitted.log_likelihood_) == pytest.approx(wanted)


def test_a_radius_that_cuts_off_much_is_warned_of():
    with pytest.warns(UserWarning, match="radius=2 takes in only"):
        ConsensusTree("mle", radius=2).fit(draws(CENTRE, 2, 50))


def test_a_known_centre_and_precision_are_recovered():
    fitted = ConsensusTree("mle").fit(draws(OTHER, 2.5, 1500))
    assert outline_of(fitted.tree_) == OTHER
    assert fitted.tau_ == pytest.approx(2.5, abs=0.05)
    assert (len(fitted.features_), fitted.max_depth_) == (5, 4)
    assert "on 5 features up to depth 4" in fitted.export_text()


def test_identical_trees_have_infinite_precision_and_uniform_ones_none():
    same = ConsensusTree("mle").fit([tree_of(CENTRE)] * 7, tree_weight=np.arange(7) + 0.1)
    assert (same.tau_, same.log_likelihood_, same.mean_distance_) == (np.inf, 0, 0)
    uniform = ConsensusTree("mle", max_depth=2).fit(map(tree_of, all_outlines(3, 2)))
    assert uniform.tau_ == pytest.approx(0, abs=1e-8)
    assert uniform.log_likelihood_ == pytest.approx(-49 * np.log(49))


def test_the_mle_keeps_to_max_leaves():
    fitted = ConsensusTree("mle", max_leaves=3).fit(draws(OTHER, 4, 100))
    assert fitted.tree_.n_leaves == 3 and paths(outline_of(fitted.tree_)) < paths(OTHER)


def test_a_known_mixture_is_recovered():
    trees = draws(CENTRE, 3, 300) + draws(OTHER, 4, 200) + draws(THIRD, 3.5, 100)
    mixture = MallowsMixture().fit(trees)
    assert list(map(outline_of, mixture.centers_)) == [CENTRE, OTHER, THIRD]
    np.testing.assert_allclose(mixture.taus_, [3, 4, 3.5], atol=0.3)
    np.testing.assert_allclose(mixture.weights_, [1 / 2, 1 / 3, 1 / 6], atol=0.02)
    assert np.mean(mixture.labels_ == np.repeat([0, 1, 2], [300, 200, 100])) > 0.98
    assert mixture.export_text().count("component") == 3

    models = zip(mixture.centers_, mixture.taus_, strict=True)
    logs = np.array([MallowsModel(*model).log_prob(trees) for model in models]).T
    logs += np.log(mixture.weights_)
    assert mixture.log_likelihood_ == pytest.approx(logsumexp(logs, axis=1).sum())
    odds = np.exp(logs)
    np.testing.assert_allclose(mixture.responsibilities_, odds / odds.sum(axis=1, keepdims=True))
    assert (
        MallowsMixture(n_jobs=1).fit(trees).responsibilities_ == mixture.responsibilities_
    ).all()


@pytest.mark.parametrize("tau, n", [(1, 40), (2.5, 13), (2.5, 300), (5, 100), (np.inf, 5)])
def test_one_component_is_found_as_one(tau, n):
    trees = draws(OTHER, tau, n)
    mixture = MallowsMixture().fit(trees)
    assert mixture.n_components_ == 1
    assert mixture.log_likelihood_ == pytest.approx(ConsensusTree("mle").fit(trees).log_likelihood_)


def test_a_mixture_of_exact_copies_separates_them_and_skips_unweighted_trees():
    trees = [tree_of(outline, 5) for outline in [CENTRE] * 3 + [OTHER] * 2 + [THIRD]]
    mixture = MallowsMixture(2).fit(trees, tree_weight=[1, 1, 1, 1, 1, 0])
    assert mixture.labels_.tolist() == [0, 0, 0, 1, 1, -1] and np.isinf(mixture.taus_).all()
    with pytest.raises(ValueError, match="only 3 different outlines"):
        MallowsMixture(4).fit(trees)
    with pytest.raises(ValueError, match="there are 6 trees"):
        MallowsMixture(7).fit(trees)
    with pytest.warns(ConvergenceWarning):
        MallowsMixture(2, max_iter=1).fit(trees)
