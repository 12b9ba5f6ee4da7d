"""Effects against closed forms, and adjustment sets against dagitty's."""

import itertools
import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import special

import bnvar
from bnvar._graphs import Graph, Graphs
from bnvar._networks.adjustment import Paths, adjustment_sets, without_instruments
from bnvar.learners._equivalence import cpdags
from bnvar.learners._knowledge import Knowledge
from bnvar.widgets import Effects
from tests.causes.test_marks import assess, drawn
from tests.stats.bounds import fewest
from tests.tools import ask_r
from tests.widgets.test_views import shown

ORDERED = {"tiers": [["z"], ["x"], ["y"]], "hidden_causes": False}


def random_dags(count, n=6):
    for seed in range(count):
        random = np.random.default_rng(seed)
        order = random.permutation(n)
        dag = nx.DiGraph(np.triu(random.random((n, n)) < 0.4, 1)[np.ix_(order, order)])
        yield dag, Graph.of_networkx(dag, {v: v for v in dag})


def equivalent(dag):
    def colliders(one):
        pairs = ((v, *pair) for v in one for pair in itertools.combinations(sorted(one.pred[v]), 2))
        return {(v, a, b) for v, a, b in pairs if not (one.has_edge(a, b) or one.has_edge(b, a))}

    for signs in itertools.product((1, -1), repeat=len(dag.edges)):
        other = nx.empty_graph(dag, nx.DiGraph)
        other.add_edges_from(arc[::sign] for arc, sign in zip(dag.edges, signs, strict=True))
        if nx.is_directed_acyclic_graph(other) and colliders(other) == colliders(dag):
            yield other


def test_the_sets_are_the_parents_in_each_equivalent_dag():
    for dag, graph in random_dags(15):
        cpdag, every = cpdags(Graphs.of([graph]), Knowledge(6))[0], list(equivalent(dag))
        for x, y in itertools.permutations(dag, 2):
            ours = set(adjustment_sets(cpdag, x, y))
            assert ours - {None} <= {tuple(sorted(one.pred[x])) for one in every}
            for one in every:
                assert tuple(sorted(one.pred[x])) in ours or (None in ours and nx.has_path(one, y, x))


def test_dagitty_accepts_each_set_and_agrees_on_what_is_identified(tmp_path):
    asked = []
    for dag, graph in random_dags(12):
        cpdag = cpdags(Graphs.of([graph]), Knowledge(6))[0]
        text = "dag {" + "; ".join([*(f"v{v}" for v in dag), *(f"v{u} -> v{v}" for u, v in dag.edges)]) + "}"
        for x, y in itertools.islice(((u, v) for u in dag for v in nx.descendants(dag, u)), 6):
            [given], paths = adjustment_sets(graph, x, y), Paths.of(cpdag, x, y, hidden_causes=False)
            asked.append((text, f"v{x}", f"v{y}", " ".join(f"v{v}" for v in given), not paths.undirected))
    pd.DataFrame(asked, columns=["g", "x", "y", "z", "identified"]).to_csv(tmp_path / "a.csv")
    code = """a <- read.csv(path, colClasses = "character")
    for (k in seq_len(nrow(a))) with(a[k, ], writeLines(tolower(sprintf("[%s, %s]",
      isAdjustmentSet(dagitty(g), strsplit(z, " ")[[1]], x, y),
      length(adjustmentSets(equivalenceClass(dagitty(g)), x, y)) > 0))))"""
    theirs = list(map(json.loads, ask_r("dagitty", code, tmp_path / "a.csv")))
    assert theirs == [[True, row[-1]] for row in asked] and 0 < sum(row[-1] for row in asked) < len(asked)


def study(seed=0, rows=3000):
    z, x, y = np.random.default_rng(seed).normal(size=(3, rows))
    return pd.DataFrame({"z": z, "x": x + z, "y": y + 0.5 * (x + z) - z})


def test_the_interval_covers_and_is_as_wide_as_a_regressions():
    effects = [
        assess(study(seed, 400), replicates=20, **ORDERED).effect("x", "y", resamples=199)
        for seed in range(20)
    ]
    assert sum(e.lower <= 0.5 <= e.upper for e in effects) >= fewest(20, 0.95)
    assert np.mean([e.upper - e.lower for e in effects]) == pytest.approx(2 * 1.96 / 20, rel=0.12)
    assert all(e.identified and e.adjustments.given[0] == ("z",) and e.sample_share > 0.9 for e in effects)


def test_an_effect_is_in_the_columns_own_units_whatever_their_shape():
    table = study().assign(z=lambda t: np.exp(t.z), x=lambda t: 10 * t.x + 70, y=lambda t: t.y / 1000)
    found = assess(table, **ORDERED)
    assert found.effect("x", "y").estimate == pytest.approx(0.5 / 10_000, rel=0.1)
    between = found.effect("x", "y", (80, 60))
    assert (
        between.estimate == pytest.approx(-1 / 1000, rel=0.1)
        and "from 80 to 60 on the mean" in between.headline
    )
    assert found.effect("y", "x").headline.startswith("There is no effect of raising y")


def test_a_curve_is_followed_between_two_values():
    found = assess(study().eval("y = y - 0.5 * x + abs(x)"), **ORDERED)
    for values, true in (((-2, 0), -2), ((-2, 2), 0)):
        assert found.effect("x", "y", values, resamples=39).estimate == pytest.approx(true, abs=0.35)


def test_a_difference_of_risks_is_the_standardised_one():
    random = np.random.default_rng(0)
    z = random.integers(3, size=6000)
    x = random.random(6000) < np.array([0.2, 0.5, 0.9])[z]
    y = random.random(6000) < np.array([[0.1, 0.6], [0.5, 0.5], [0.9, 0.7]])[z, x * 1]  # an interaction
    table = pd.DataFrame({"z": np.array([*"pqr"])[z], "x": np.where(x, "treated", "control"), "y": y})
    risks = table.groupby(["z", "x"]).y.mean().unstack()
    expected = (risks.treated - risks.control) @ table.z.value_counts(normalize=True)
    tallied = bnvar.Dataset(table.value_counts().reset_index(), frequencies="count")
    for data in (table, tallied):
        effect = (found := assess(data, **ORDERED)).effect("x", "y", resamples=99)
        assert effect.estimate == pytest.approx(expected, abs=0.005) and effect.lower < 0.1 < effect.upper
    assert "changing x from control to treated on the risk that y is True" in effect.headline
    assert found.effect("x", "y", level=False, resamples=39).estimate == pytest.approx(-effect.estimate)


def test_parents_that_fix_the_cause_are_adjusted_for_only_if_they_must_be():
    found = assess(bnvar.examples.sample("asia", rows=2000, seed=0))
    effect = found.effect("either", "xray", resamples=99)
    assert (
        effect.identified and effect.lower < 0.98 - 0.05 < effect.upper and effect.adjustments.given[0] == ()
    )
    a, b, chance = np.random.default_rng(0).random((3, 2000))
    table = pd.DataFrame({"a": a < 0.4, "b": b < 0.4}).eval("x = a | b")
    table["y"] = chance < 0.1 + 0.3 * table.a + 0.3 * table.b
    arcs = [("a", "x"), ("b", "x"), ("x", "y"), ("a", "y"), ("b", "y")]
    effect = assess(table, required=arcs, hidden_causes=False).effect("x", "y", resamples=39)
    assert not effect.identified and effect.lower == 0 and "all but fixes x" in effect.reasons[0]


def test_a_set_without_its_instruments_still_closes_every_back_door():
    dropped = 0
    for dag, graph in random_dags(60, n=7):
        for x, y in ((u, v) for u in dag for v in nx.descendants(dag, u)):
            given = without_instruments(graph, x, y, tuple(dag.pred[x]))
            assert nx.is_d_separator(nx.restricted_view(dag, [], list(dag.out_edges(x))), x, y, set(given))
            dropped += len(dag.pred[x]) - len(given)
    assert dropped > 50


def test_a_group_with_no_event_leaves_the_doubt_of_jeffreys_interval():
    treated = np.arange(5000) < 50
    table = pd.DataFrame({"x": treated, "y": ~treated & (np.arange(5000) % 2 == 0)}).sample(
        frac=1, random_state=0
    )
    effect = assess(table, tiers=[["x"], ["y"]], hidden_causes=False).effect("x", "y", resamples=1000)
    assert effect.upper + 0.5 == pytest.approx(special.betaincinv(0.5, 50.5, 0.975), abs=0.012)


def test_a_risk_for_each_unit_with_missing_values():
    table, random = study(), np.random.default_rng(1)
    risk = special.expit(table.x - table.z)
    table["y"] = random.random(len(table)) < risk
    table["z"] = table.z.mask((table.x > 0) & (random.random(len(table)) < 0.3))
    effect = assess(table, **ORDERED).effect("x", "y", resamples=99)
    assert effect.lower < (risk * (1 - risk)).mean() < effect.upper < effect.lower + 0.05


def test_a_time_to_an_event_gives_a_risk_by_a_time_that_was_seen():
    x, error = np.random.default_rng(0).normal(size=(2, 2000))
    time = np.exp(x + error)
    table = pd.DataFrame({"x": x, "time": time.clip(max=1), "status": (time < 1) * 1})
    found = assess(
        bnvar.Dataset(table, survival=("time", "status")), tiers=[["x"], ["time"]], hidden_causes=False
    )
    effect = found.effect("x", "time", (0, 1), resamples=99)
    assert "risk of the event by the time that time is" in effect.headline
    assert effect.level == pytest.approx(np.median(time[time < 1]), rel=0.05)
    assert effect.estimate == pytest.approx(np.diff(special.ndtr(np.log(effect.level) - [0, 1]))[0], abs=0.03)


def test_a_cause_in_the_past_is_adjusted_for_the_rest_of_it():
    x = np.random.default_rng(0).normal(size=(3000, 2)) @ [[1, 1], [0, 1]]
    for t in range(1, len(x)):
        x[t] += [0.5 * x[t - 1, 0], 0.3 * x[t - 1, 0] + 0.5 * x[t - 1, 1]]
    data = bnvar.Dataset(pd.DataFrame(x, columns=["a", "b"]), time=True)
    found = assess(data, hidden_causes=False)
    effect = found.effect("a (t-1)", "b", resamples=99)
    assert (
        effect.identified
        and effect.lower < 0.3 < effect.upper
        and effect.adjustments.given[0] == ("b (t-1)",)
    )
    with pytest.raises(ValueError, match="in the past"):
        found.effect("a (t-1)", "b (t-1)")


@pytest.fixture(scope="module")
def found():
    return assess(drawn(["bc", "dc", "ca", "ef"]))


def test_only_a_visible_arc_identifies_an_effect_among_hidden_causes(found):
    visible, confounded, open_ = (found.effect(*pair, resamples=99) for pair in ("ca", "ba", "ef"))
    assert (
        visible.identified
        and visible.lower < 1 < visible.upper
        and visible.adjustments.given[0] == ("b", "d")
    )
    assert (
        not confounded.identified
        and np.isnan(confounded.estimate)
        and confounded.lower == 0 < 1 < confounded.upper
    )
    assert (
        "hidden cause could lie behind b – c" in confounded.reasons[0]
        and "cannot settle" in confounded.headline
    )
    assert "direction is open on e – f" in open_.reasons[0] and open_.structure_share > 0.95
    assert open_.adjustments.groupby("reversed").share.sum().tolist() == pytest.approx([0.5, 0.5], abs=0.1)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (("c", "c"), "both the cause and the outcome"),
        (("c", "q"), "no node 'q'"),
        (("c", "a", 3), r"two values of 'c', \(from, to\)"),
        (("c", "a", (1, 1)), "twice"),
        (("c", "a", (0, 99)), "says nothing of 99"),
    ],
)
def test_a_wrong_question_is_refused(found, arguments, said):
    with pytest.raises(ValueError, match=said):
        found.effect(*arguments)


def test_the_view_shows_the_effect_and_marks_the_set(found, tmp_path):
    view = Effects(found)
    assert view.effect.headline == found.effect("c", "a").headline and view.effect.headline in shown(view)
    assert view._picture.scene.groups == {"c": "Cause", "a": "Outcome", "b": "Adjust for", "d": "Adjust for"}
    view.ask("b", "a", (0, 1))
    assert "“Hidden causes: none”" in shown(view) and view.figure().axes
    assert view.hooks.call(True).code.endswith(".effect('b', 'a', values=(0, 1))")
    found.save(tmp_path / "a.bnvar")
    assert "which this result lacks" in shown(Effects(bnvar.load(tmp_path / "a.bnvar")))
