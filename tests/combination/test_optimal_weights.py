import numpy as np
import pytest
from numpy.testing import assert_allclose

from combitree import optimal_weights


def errors_of(rows=50, models=3, seed=0):
    return np.random.default_rng(seed).normal(size=(rows, models))


def test_a_regular_matrix_gives_the_inverse_formula():
    E = errors_of().T @ errors_of()
    w = np.linalg.solve(E, np.ones(3))
    assert_allclose(optimal_weights(E), w / w.sum())


def test_a_perfect_model_makes_e_singular_but_not_q_and_takes_all_the_weight():
    e = errors_of() * [1, 0, 1]
    E = e.T @ e
    assert np.linalg.matrix_rank(E) == 2
    assert_allclose(optimal_weights(E), np.linalg.solve(E + 1, np.ones(3)), atol=1e-12)
    assert_allclose(optimal_weights(E), [0, 1, 0], atol=1e-12)


def test_duplicate_models_make_q_singular_and_share_their_weight():
    e = errors_of()
    twice = e[:, [0, 1, 2, 0]]
    assert np.linalg.matrix_rank(twice.T @ twice + 1) == 3
    a, b, c = optimal_weights(e.T @ e)
    assert_allclose(optimal_weights(twice.T @ twice), [a / 2, b, c, a / 2])


def test_a_model_that_blends_the_others_adds_nothing():
    e = errors_of()
    more = np.c_[e, e @ [0.2, 0.3, 0.5]]
    E = more.T @ more
    w = np.linalg.pinv(E + 1, 1e-12).sum(axis=1)
    assert np.linalg.matrix_rank(E) == 3
    assert_allclose(optimal_weights(E), w / w.sum())
    assert_allclose(more @ optimal_weights(E), e @ optimal_weights(e.T @ e), atol=1e-10)


def test_fewer_rows_than_models_are_fitted_exactly():
    e = errors_of(rows=3, models=6)
    w = optimal_weights(e.T @ e)
    assert_allclose([*e @ w, w.sum()], [0, 0, 0, 1], atol=1e-9)


@pytest.mark.parametrize("seed", range(20))
def test_the_blend_is_never_worse_than_any_one_model(seed):
    e = errors_of(rows=2 + seed, models=1 + seed % 7, seed=seed) + seed % 3
    E = e.T @ e
    w = optimal_weights(E)
    assert w @ E @ w <= E.diagonal().min() + 1e-9


@pytest.mark.parametrize("scale", [1e-300, 1e-12, 1e300])
def test_the_scale_of_e_does_not_matter(scale):
    E = errors_of().T @ errors_of()
    assert_allclose(optimal_weights(E * scale), optimal_weights(E))


def test_no_errors_give_equal_weights():
    assert_allclose(optimal_weights(np.zeros((4, 4))), 0.25)


@pytest.mark.parametrize(
    ("E", "cause"),
    [
        (np.ones((2, 3)), "square"),
        ([], "square"),
        ([[1, np.nan], [np.nan, 1]], "NaN"),
        ([[1, 0], [1, 1]], "symmetric"),
        ([[1, 3], [3, 1]], "semi-definite"),
        ([[1, -3], [-3, 1]], "semi-definite"),
    ],
)
def test_what_is_not_an_error_matrix_is_refused(E, cause):
    with pytest.raises(ValueError, match=cause):
        optimal_weights(E)
