import io
import re
import warnings
from pathlib import Path
from xml.etree import ElementTree

import matplotlib as mpl
import numpy as np
import pytest
from matplotlib.figure import Figure

import bnvar
from bnvar import _layout, plot
from bnvar.plot import _chart, _lettering, _palette, _scenes

OF_AN_ENSEMBLE = [plot.network, plot.matrix, plot.bounds, plot.spectrum, plot.convergence, plot.test]
ODD = ["<img src=x onerror=alert(1)>", r"a$\b$", "_under"]


def words(figure):
    with mpl.rc_context({"svg.fonttype": "none"}):
        figure.savefig(out := io.StringIO(), format="svg")
    return "".join(re.findall(r"<text[^>]*>([^<]*)", out.getvalue()))


def test_the_matrix_holds_sigma_on_a_fixed_scale(ensemble):
    varying = ensemble.select(sorted(ensemble.select("varying").pairs))
    [image] = plot.matrix(ensemble, order="name").axes[0].images
    assert np.asarray(image.get_array()) == pytest.approx(varying.covariance().to_numpy())
    assert image.get_clim() == (-0.25, 0.25)


def test_the_bounds_hold_every_pair(ensemble):
    sigma = ensemble.select("varying").covariance().to_numpy()
    drawn = np.asarray(plot.bounds(ensemble).axes[0].collections[0].get_offsets())
    for i, j in zip(*np.triu_indices(len(sigma), 1), strict=True):
        assert (
            np.abs(drawn - [np.sqrt(sigma[i, i] * sigma[j, j]), sigma[i, j]]).max(axis=1).min() <= 0.25 / 48
        )  # overlapping points are drawn once


def test_the_curves_are_those_of_the_tables(asia, ensemble):
    assert plot.convergence(ensemble).axes[0].lines[0].get_ydata() == pytest.approx(
        ensemble.convergence().total_normalized
    )
    comparison = bnvar.compare(asia, ["hc"], sample_sizes=[100, 400], replicates=20, seed=0)
    assert plot.comparison(comparison).axes[0].lines[0].get_xydata() == pytest.approx(
        comparison.table()[["sample_size", "total"]].to_numpy()
    )


@pytest.mark.parametrize("draw", OF_AN_ENSEMBLE)
def test_a_figure_draws_on_the_users_axes(draw, ensemble):
    ax = Figure().subplots()
    assert draw(ensemble, ax=ax) is ax.figure
    assert ax.get_title("left")


@pytest.mark.parametrize("draw", OF_AN_ENSEMBLE[:5])
@pytest.mark.parametrize(
    "graphs", [[[]], [[("a", "b")]] * 5, [[("a", "b")], []]], ids=["one", "alike", "one edge"]
)
def test_degenerate_ensembles_are_drawn_with_words(draw, graphs):
    assert len(words(draw(bnvar.Ensemble.from_graphs(graphs, nodes="abc")))) > 30


def test_labels_are_never_read_as_markup():
    found = bnvar.Ensemble.from_graphs([[ODD[:2]], [ODD[1:]]], counts=[5, 4])
    for draw in OF_AN_ENSEMBLE[:4]:
        assert r"a$\b$" in words(draw(found))
    both = bnvar.Comparison.from_ensembles(dict.fromkeys(ODD[1:], found))
    for figure in (plot.comparison(both), plot.difference(both, *ODD[1:])):
        assert all(label in words(figure) for label in ODD[1:])


def test_pictures_say_what_made_them(asia):
    learner = bnvar.learners.Tabu(required=[("tub", "asia")], tiers=[["smoke"], ["lung", "bronc"]])
    found = bnvar.bootstrap(asia, learner, replicates=20, sample_size=300, seed=7)
    for fact in ("tabu", "300", "threshold of 0.2", "at least 75%", "Required:", "tub → asia", "smoke | "):
        assert fact in words(plot.network(found))
    for draw in OF_AN_ENSEMBLE:
        assert re.search("20 replicates of tabu.* 300 rows, ?seed ?7", words(draw(found)))


def test_a_threshold_of_one_shows_the_certain_edges():
    found = bnvar.Ensemble.from_graphs([[("a", "b")], [("a", "b"), ("b", "c")]])
    assert "1 of the 2 edges seen are in every replicate" in words(plot.network(found, threshold=1))


def labelled(*labels):
    return bnvar.Ensemble.from_graphs([[labels[:2]], [labels[1:]]], counts=[5, 4])


@pytest.mark.parametrize("draw", OF_AN_ENSEMBLE[:4])
def test_a_control_character_leaves_the_svg_valid(draw):
    with warnings.catch_warnings(action="error"):
        svg = draw(labelled("bell\x07", "nul\x00", "tab\t")).encoded("svg")
    assert ElementTree.fromstring(svg).tag.endswith("svg")
    assert "bell�".encode() in svg


@pytest.mark.parametrize("draw", OF_AN_ENSEMBLE[:2])
def test_labels_get_an_installed_font_that_has_their_letters(draw):
    letters = "年齢あ" if _lettering._family_with("齢") else "⌒⌖⌭"  # Matplotlib's own STIX fonts have these
    with warnings.catch_warnings(action="error"):  # it warns of each letter that it cannot draw
        figure = draw(labelled(*letters))
        figure.encoded("png", 30)
    assert set(letters) <= set(words(figure))


@pytest.mark.parametrize("draw", OF_AN_ENSEMBLE[:2])
def test_without_such_a_font_there_is_one_warning(draw, monkeypatch):
    monkeypatch.setattr(_lettering, "_family_with", lambda letter: None)
    with pytest.warns(UserWarning, match="Noto Sans CJK") as caught:
        text = words(draw(labelled("年齢", "性別", "血圧")))
    assert len(caught) == 1
    assert "□□" in text


@pytest.mark.parametrize(
    "reach, whole, wanted",
    [
        ((-0.26, 0.26), False, [-0.2, -0.1, 0, 0.1, 0.2]),
        ((0, 1), False, [0, 0.2, 0.4, 0.6, 0.8, 1]),
        ((1, 2), True, [1, 2]),
        ((1, 30), True, [5, 10, 15, 20, 25, 30]),
    ],
)
def test_ticks_are_round_and_within_the_range(reach, whole, wanted):
    assert _chart.ticks(*reach, whole=whole) == pytest.approx(wanted)


@pytest.mark.parametrize("name", ["asia", "alarm", "ecoli70"])
def test_no_two_nodes_overlap(name):
    found = bnvar.bootstrap(bnvar.examples.sample(name, rows=1000, seed=0), replicates=20, seed=0)
    boxes = np.array(_scenes.placed(found).layout.to_json()["boxes"])
    gaps = np.abs(boxes[:, None, :2] - boxes[:, :2]) - (boxes[:, None, 2:] + boxes[:, 2:]) / 2
    assert gaps.max(axis=2)[np.triu_indices(len(boxes), 1)].min() > 0


def test_an_edge_goes_round_a_label_in_its_way():
    layout = _layout.Layout(
        np.array([[0.0, 0], [100, 3], [200, 0]]), np.array([[40.0, 20]] * 3), [], np.arange(3)
    )
    u, v = np.array([0, 0]), np.array([1, 2])
    bends = _layout.bends(layout, u, v)
    assert bends[0] == 0
    assert (
        (np.abs(_layout.along(_layout.curves(layout, u, v, bends))[1] - (100, 3)) > (20, 10))
        .any(axis=1)
        .all()
    )
    assert _layout.curves(layout, u, v, np.array([0, 100]))[1].tolist() == [[11, 11], [100, 100], [189, 11]]


def test_the_views_have_the_colours_of_the_figures():
    light, dark = (Path(__file__).parents[2] / "js/src/theme.css").read_text("utf-8").split("}")[:2]
    light, dark = (dict(re.findall(r"--bnvar-(\S+): (#\w+);", theme)) for theme in (light, dark))
    assert light == _palette.COLOURS
    assert dark.keys() == light.keys()


def test_a_bare_matrix_has_its_spectrum_and_its_bounds(ensemble):
    sigma = np.array([[66, -21], [-21, 126]]) / 625
    _, triangle, _ = plot.spectrum(sigma.tolist()).axes
    assert triangle.collections[-1].get_offsets()[0].tolist() == pytest.approx(
        [0.2121912, 0.0950088], abs=1e-6
    )
    for matrix, ends in [(sigma, [-0.0336, 0.0864]), (sigma * [[1, 2], [2, 1]], [-0.0864, 0.0336])]:
        region = plot.bounds(matrix).axes[0]
        assert region.lines[0].get_ydata() == pytest.approx(ends)
        assert region.collections[-1].get_offsets()[0].tolist() == pytest.approx(
            [(66 * 126) ** 0.5 / 625, matrix[0, 1]]
        )
    assert words(plot.bounds(ensemble.covariance())) in words(plot.bounds(ensemble))
    loadings = [plot.spectrum(of).axes[-1] for of in (ensemble, ensemble.covariance())]
    for read in (
        lambda ax: [abs(bar.get_width()) for bar in ax.patches],
        lambda ax: sorted(t.get_text() for t in ax.get_yticklabels()),
    ):
        assert read(loadings[1]) == pytest.approx(read(loadings[0]))
    for wrong, said in [
        ({"ensemble": 4 * sigma}, "at most 1/4"),
        ({"ensemble": sigma, "pair": (1, 1)}, "two different"),
    ]:
        with pytest.raises(ValueError, match=said):
            plot.bounds(**wrong)
