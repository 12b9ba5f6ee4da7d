"""Seeded simulations. Each margin is about three standard errors of the simulation itself."""

import pytest

from tests.simulations import coins as simulation


@pytest.mark.parametrize("statistic", simulation.STATISTICS)
@pytest.mark.parametrize("method, m, k", [("monte-carlo", 40, 6), ("asymptotic", 200, 10)])
def test_each_test_for_coins_holds_its_size(statistic, method, m, k):
    assert simulation.size(statistic, method, m, k, 1000) == pytest.approx(0.05, abs=0.021)


def test_the_frobenius_test_holds_its_size_with_far_more_edges_than_replicates():
    assert simulation.size("frobenius", "monte-carlo", 20, 700, 1000) == pytest.approx(0.05, abs=0.021)


@pytest.mark.parametrize("statistic", simulation.STATISTICS)
def test_the_gaussian_laws_hardly_ever_reject_coins(statistic):
    assert simulation.size(statistic, "gaussian", 200, 3, 500) < 0.02


def test_the_test_of_independence_holds_its_size():
    assert simulation.independence_size(80, 500) == pytest.approx(0.05, abs=0.03)


@pytest.mark.parametrize("name", ["asia", "four edges"])
def test_each_interval_covers(name):
    found = simulation.coverage(name, 150, 1000)
    assert set(found) >= {"probability", "total", "frobenius", "difference", "edge difference"}
    assert found.pop("difference") == pytest.approx(0.95, abs=0.042)
    assert min(found.values()) > 0.929
    assert max(found[key] for key in ("probability", "total", "frobenius")) < 0.985
