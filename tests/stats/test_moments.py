"""Random ensembles of every shape, against dense NumPy and against the bounds of theory."""

import itertools

import numpy as np
import pytest
from scipy import stats

import bnvar
from bnvar._stats import coins, intervals
from tests.simulations.coins import ensemble_of, moments


@pytest.fixture(params=range(30))
def x(request):
    """Tall or wide, sparse or full, some with constant and repeated columns."""
    random = np.random.default_rng(request.param)
    m, k = random.choice([2, 3, 9, 40, 150]), random.choice([2, 3, 8, 70])
    x = random.random((m, k)) < random.beta(*random.choice([0.1, 1, 5], 2), k)
    if request.param % 3 == 0:
        x[:, 0] = ~x[:, -1]
    return x


def test_measures_against_their_definitions(x):
    (m, k), sigma, found = x.shape, np.cov(x.T, ddof=0), ensemble_of(x)
    v, eigenvalues = found.variability(), np.linalg.eigvalsh(sigma)
    assert found.covariance().to_numpy() == pytest.approx(sigma, abs=1e-14)
    assert v.rank == np.linalg.matrix_rank(sigma, tol=1e-10)
    assert v.total.value == pytest.approx(np.trace(sigma))
    assert v.generalized.value == (pytest.approx(np.linalg.det(sigma), rel=1e-6, abs=0) if v.rank == k else 0)
    assert v.frobenius.value == pytest.approx(((sigma - k / 4 * np.eye(k)) ** 2).sum())
    assert v.frobenius.normalized == pytest.approx(
        (k**3 - 16 * v.frobenius.value) / (k * (2 * k - 1)), abs=1e-9
    )
    assert v.log_pseudo_determinant == pytest.approx(np.log(eigenvalues[k - v.rank :]).sum())
    assert v.mean_hamming == pytest.approx((x[:, None] != x).sum() / m**2)
    bare = bnvar.variability(sigma)
    assert (bare.rank, bare.frobenius.normalized) == pytest.approx((v.rank, v.frobenius.normalized))


def test_bounds_hold(x):
    found = ensemble_of(x)
    v, sigma, edges = found.variability(), found.covariance().to_numpy(), found.edges()
    assert 0 <= sigma.diagonal().min() <= sigma.diagonal().max() <= 0.25
    assert (found.pca().eigenvalues > 0).all() and found.pca().eigenvalues.sum() <= found.k / 4 + 1e-12
    assert (
        (edges.lower >= 0)
        & (edges.lower <= edges.probability)
        & (edges.probability <= edges.upper)
        & (edges.upper <= 1)
    ).all()
    for measure in (v.total, v.generalized, v.frobenius):
        assert 0 <= measure.normalized <= 1
        assert measure.interval is None or measure.interval[0] <= measure.value <= measure.interval[1]
    for i, j in itertools.combinations(range(min(found.k, 5)), 2):
        pair = found.bounds(found.pairs[i], found.pairs[j])
        chain = [
            pair.cauchy_schwarz[0],
            pair.frechet[0],
            sigma[i, j],
            pair.frechet[1],
            pair.cauchy_schwarz[1],
            0.25,
        ]
        assert np.diff(chain).min() > -1e-12
        assert bnvar.attainable(sigma[np.ix_([i, j], [i, j])])


def test_components_and_factors_rebuild_the_matrices(x):
    found, sigma = ensemble_of(x), np.cov(x.T, ddof=0)
    components = found.pca()
    assert components.scores.to_numpy() @ components.loadings.to_numpy().T == pytest.approx(
        x - x.mean(axis=0), abs=1e-9
    )
    assert components.scores.var(ddof=0).to_numpy() == pytest.approx(components.eigenvalues)
    for kind in ("eigen", "cholesky"):
        factor = found.factor(kind).to_numpy()
        assert factor @ factor.T == pytest.approx(sigma, abs=1e-10)


def test_the_closed_jackknives_against_leaving_each_replicate_out(x):
    s, sigmas = moments(x), [np.cov(np.delete(x, b, axis=0).T, ddof=0) for b in range(len(x))]
    assert intervals.traces_without(s) == pytest.approx([np.trace(one) for one in sigmas], abs=1e-10)
    assert intervals.deficits_without(s) == pytest.approx(
        [s.k * np.trace(one) / 2 - (one**2).sum() for one in sigmas], abs=1e-8
    )
    if s.regular:
        assert np.exp(intervals.log_determinants_without(s)) == pytest.approx(
            np.linalg.det(sigmas), rel=1e-6, abs=1e-18
        )


def test_wilson_against_scipy():
    for count, m in [(0, 10), (1, 1), (3, 20), (199, 200)]:
        wanted = stats.binomtest(count, m).proportion_ci(method="wilson")
        assert np.ravel(intervals.wilson(np.array([count]), m)) == pytest.approx(tuple(wanted))


@pytest.mark.parametrize("m, k", [(5, 130), (64, 64), (129, 7)])
def test_the_packed_null_statistic_against_dense_coins(m, k):
    x = np.random.default_rng(0).random((m, k)) < 0.5
    lines = x if m < k else x.T
    words = np.packbits(np.pad(lines, [(0, 0), (0, -lines.shape[1] % 64)]), axis=1).copy().view(np.uint64)
    coins.packed_distances(words[None], m, k, np.empty(min(m, k)), out := np.empty(1))
    assert out[0] == pytest.approx(((4 * np.cov(x.T, ddof=0) - np.eye(k)) ** 2).sum())


def test_nothing_underflows_where_four_to_the_minus_k_does():
    v = bnvar.variability(np.eye(600) * 0.2499)
    assert v.generalized.normalized == pytest.approx(0.9996**600)


@pytest.mark.parametrize(
    "sigma, words",
    [
        ([[0.2, 0.1], [0.0, 0.2]], "symmetric"),
        ([[0.1, 0.2], [0.2, 0.1]], "semi-definite.*-0.1"),
        ([[0.3, 0], [0, 0.1]], "0.3.*1/4"),
        ([[0.1, np.nan], [np.nan, 0.1]], "nan"),
        ([0.1, 0.2], "square"),
    ],
)
def test_a_matrix_that_is_no_covariance_of_edges_is_refused(sigma, words):
    with pytest.raises(ValueError, match=words):
        bnvar.variability(sigma)
