import itertools
import re

import numpy as np
import pytest
from matplotlib.colors import to_hex

import bnvar
from bnvar import plot
from bnvar.plot._palette import COLOURS
from tests.drivers.test_groups import compared
from tests.stats.bounds import STRICT
from tests.tables import chain, of_chain_given_all, stacked
from tests.weights.test_weights import run


@pytest.fixture(scope="module")
def ensemble():
    """v4 is isolated."""
    return run(chain(600, 5, [0.7, -0.5, 0.3, 0]))


@pytest.fixture(scope="module")
def groups():
    return compared(stacked(chain(300, 4, [0.5, 0.5, 0]), chain(300, 4, [0.5, 0, 0], 1)), permutations=39)


def nodes(ax):
    return {text.get_text(): np.array(text.get_position()) for text in ax.texts}


def lines(ax):
    """The colour and width of each edge, the widest last."""
    drawn = ax.collections[1]
    return list(zip(map(to_hex, drawn.get_colors()), drawn.get_linewidths(), strict=True))


def keys(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


@pytest.mark.parametrize("size_cm", [8.5, (12, 7)])
def test_signs_are_colours_and_weights_are_widths_on_a_page_of_that_size(ensemble, size_cm):
    figure = plot.weighted_network(
        ensemble, node_groups={"Early": ["v0", "v1"], "v3": "Late"}, size_cm=size_cm
    )
    figure.draw_without_rendering()
    [ax] = figure.axes
    colours, widths = zip(*lines(ax), strict=True)
    assert colours == (COLOURS["accent"], COLOURS["contrast"], COLOURS["accent"])
    sizes, true = (
        np.sort(ensemble.weights().weight.abs()),
        np.sort(np.abs(of_chain_given_all([0.7, -0.5, 0.3]).diagonal(1))),
    )
    assert (np.abs(np.arctanh(sizes) - np.arctanh(true)) < 4 / np.sqrt(600 - 3)).all()  # by Fisher's z
    assert np.divide(widths, widths[-1]) == pytest.approx((0.3 + 4.7 * sizes / sizes[-1]) / 5)
    assert keys(ax) == ["Positive", "Negative", "Early", "Late"]
    fills = [to_hex(box.get_facecolor()) for box in ax.patches]
    assert fills[0] == fills[1] != fills[3] != fills[2] == fills[4] == COLOURS["panel"]
    assert (2.54 * figure.get_size_inches())[: np.size(size_cm)] == pytest.approx(size_cm)
    inked = figure.get_tightbbox()
    assert (inked.min >= 0).all() and (inked.max <= figure.get_size_inches()).all()
    assert ax.texts[0].get_fontsize() > 6


@pytest.mark.parametrize("draw", [plot.weighted_network, plot.network])
def test_nodes_go_where_they_are_told(ensemble, draw):
    ax = draw(ensemble, tiers=[["v3"], ["v0", "v2"]], hide_isolated=True, threshold=0.5).axes[0]
    y = {node: point[1] for node, point in nodes(ax).items()}
    assert y["v3"] < y["v0"] == y["v2"] < y["v1"] and ax.yaxis_inverted()
    assert "v4" not in y and "1 isolated node" in ax.get_xlabel()
    wanted = {f"v{j}": (j, j % 2) for j in range(5)}
    found = nodes(draw(ensemble, positions=wanted).axes[0])
    for u, v in itertools.combinations(wanted, 2):
        step = (found[v] - found[u]) / (found["v1"] - found["v0"])[0]
        assert step * (1, -1) == pytest.approx(np.subtract(wanted[v], wanted[u]))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"positions": {"v0": (0, 0)}}, "positions lacks 'v1'"),
        ({"positions": dict.fromkeys(chain(1, 5), "left")}, "two finite numbers"),
        ({"positions": {}, "tiers": []}, "Give one of them"),
        ({"tiers": [["v9"]]}, "tiers names 'v9'"),
        ({"node_groups": {"a": ["v0"], "b": ["v0"]}}, "more than once"),
        ({"node_groups": {"a": ["v9"]}}, "node_groups names 'v9'"),
        ({"size_cm": (8, 0)}, "size_cm must"),
    ],
)
def test_bad_options_are_named(ensemble, options, message):
    with pytest.raises(ValueError, match=message):
        plot.weighted_network(ensemble, **options)


def test_estimates_are_drawn_with_their_intervals(ensemble):
    [ax], weights = plot.weights(ensemble, most=2).axes, ensemble.weights()[:2]
    assert [label.get_text() for label in ax.get_yticklabels()] == ["v0 – v1", "v1 – v2"]
    bars, dots = ax.collections
    np.testing.assert_allclose(np.array(bars.get_segments())[:, :, 0], weights[["lower", "upper"]])
    assert (
        dots.get_offsets()[:, 0].tolist() == weights.weight.tolist() and "2 strongest of 3" in ax.get_xlabel()
    )
    first, second = plot.centrality(ensemble, indices=["strength", "betweenness"]).axes
    assert [label.get_text() for label in first.get_yticklabels()] == ["v1", "v0", "v2", "v3", "v4"]
    assert second.collections[1].get_offsets()[:, 0].tolist() == [2, 0, 2, 0, 0]


def test_groups_share_a_layout_and_the_difference_is_marked(groups):
    a, b, difference, key = plot.groups(groups, hide_isolated=True, size_cm=17).axes
    assert list(nodes(b)) == ["v0", "v1", "v2"]
    np.testing.assert_equal(nodes(a), nodes(b))
    np.testing.assert_equal(nodes(a), nodes(difference))
    assert (len(lines(a)), len(lines(b))) == (2, 1)
    assert [colour for colour, _ in lines(difference)] == [COLOURS["muted"], COLOURS["contrast"]]
    assert "Higher in a" in keys(key) and difference.get_title("left") == "Difference (p ≤ 0.025)"


def test_the_report_holds_the_weights_and_the_methods(groups, tmp_path):
    def page(result, **options):
        result.report(tmp_path / "r.html", **options)
        return (tmp_path / "r.html").read_text("utf-8")

    table = chain(200, 2)
    run(table).save(tmp_path / "e.bnvar")
    loaded, weight = bnvar.load(tmp_path / "e.bnvar"), f">{table.v0.corr(table.v1):.3f}</td>"
    assert weight in page(loaded, data=table) and "so there are no weights" in page(loaded)
    assert "The networks differed (p ≤ 0.025), in 1 edge" in page(groups) and "Westfall, P. H." in page(
        groups
    )
    assert "The network has 0 edges." in page(run(chain(300, 3, 0), STRICT))


def test_a_ring_is_filled_as_far_as_the_node_is_predictable():
    ensemble = run(chain(500, 3, [0.8, 0.4]))
    *_, wholes, parts = plot.weighted_network(ensemble, predictability=True).axes[0].collections
    whole, part = (
        [np.hypot(*np.diff(line, axis=0).T).sum() for line in one.get_segments()] for one in (wholes, parts)
    )
    assert np.divide(part, whole) == pytest.approx(ensemble.centrality(resamples=39).predictability, abs=1e-3)


def test_the_grid_is_dark_where_the_test_tells_two_edges_apart():
    ensemble = run(chain(1000, 4, [0.8, 0.4, 0.3]), STRICT)
    [ax] = plot.difference_tests(ensemble).axes
    edges, cells = (
        [tuple(label.get_text().split(" – ")) for label in ax.get_xticklabels()],
        ax.collections[0].get_array(),
    )
    expected = [[0 if a == b else 1 + ensemble.weight_difference(a, b).differs for b in edges] for a in edges]
    assert cells.tolist() == expected and set(np.ravel(expected)) == {0, 1, 2}


def test_the_case_dropping_plot_has_each_mean():
    stability = run(chain(200, 4)).centrality_stability(subsamples=3, workers=1)
    [ax] = plot.case_dropping(stability).axes
    means = stability.correlations.groupby("dropped").mean()
    np.testing.assert_allclose([line.get_ydata()[1:] for line in ax.lines[1:]], means.T)


@pytest.fixture(scope="module")
def wordy():
    names = [
        f"{word} OVER THE LAST TWO WEEKS, SELF"[:30] for word in ("Sleep", "Mood", "Worry", "Energy", "Focus")
    ]
    return bnvar.explore(chain(300, 5, [0.5, 0.6, -0.6, 0.5]).set_axis(names, axis=1), replicates=40)


@pytest.mark.parametrize("name", ["edges", "network", "weights", "centrality", "difference_tests"])
def test_with_long_names_no_word_runs_off_the_page(wordy, name):
    figure = wordy.figure() if name == "edges" else getattr(plot, name)(wordy.assessment, size_cm=8.5)
    figure.encoded("pdf")
    figure.draw_without_rendering()
    (low, high), size = figure.get_tightbbox().get_points(), figure.get_size_inches()
    assert (low > -0.01).all() and (high < size + 0.01).all()
    assert all(ax.get_position().width * size[0] > 0.4 for ax in figure.axes)
    labels = [label.get_text() for ax in figure.axes for label in ax.get_yticklabels()]
    assert name == "difference_tests" or "…" not in "".join(labels)


def test_the_legend_with_a_truth_counts_each_edge_once():
    truth, genes = bnvar.examples.network("ecoli70"), bnvar.examples.sample("ecoli70", rows=150, seed=0)
    result = bnvar.assess(genes, seed=0, replicates=40)
    counts = {
        key: int(n)
        for key, n in (
            re.fullmatch(r"(.*) \((\d+)\)", k).groups()
            for k in keys(plot.network(result, truth=truth).axes[0])
        )
    }
    drawn = result.edges().trusted.sum() + sum(map(len, result.alternatives().edges))
    assert counts["False"] and sum(counts.values()) - counts["Missed"] == drawn
    assert sum(counts.values()) - counts["False"] == 70
