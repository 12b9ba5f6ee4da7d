"""Each kind of result, as format 3 first wrote it. Never write these files again: migrate the reader."""

import json
from pathlib import Path

import pandas as pd
import pytest

import bnvar
from tests.running.helping import graphs

FOLDER = Path(__file__).with_name("version-3")
TRIAL = FOLDER / "trial.csv"  # with dummies, a limit of detection, a code for no answer and a curve
SAID = json.loads((FOLDER / "said.json").read_text(encoding="utf-8"))

pytestmark = pytest.mark.filterwarnings("ignore::bnvar.DataWarning")


def same_table(found, name):
    pd.testing.assert_frame_equal(found, pd.DataFrame(SAID[name]), check_dtype=False)


def goes_on(found, **reading):
    """As a run that is begun today goes on."""
    settings, m = found.settings, len(found)
    options = {"resampling": settings.resampling, "seed": found.seed, "replicates": m + 6}
    afresh = bnvar.bootstrap(bnvar.Dataset(TRIAL, **reading), settings.learner, **options)
    assert graphs(found.extend(6, data=TRIAL)) == graphs(found) + graphs(afresh)[m:]


def test_an_ensemble_opens_whole_and_goes_on_with_its_weights():
    found = bnvar.load(FOLDER / "ensemble.bnvar")
    assert (found.settings.learner.name, found.settings.learner.score) == ("ges", "additive")
    same_table(found.edges(), "ensemble")
    goes_on(found, weights="weight", drop=["set", "arm"])


def test_a_comparison_opens_whole_and_goes_on():
    found = bnvar.load(FOLDER / "comparison.bnvar")
    assert (len(found.labels), found.paired) == (2, True)
    for label in found.labels:
        same_table(found[label].edges(), label)
        goes_on(found[label], drop=["set", "weight"])


def test_an_assessment_keeps_its_marks_and_goes_on_with_its_experiments():
    found = bnvar.load(FOLDER / "assessment.bnvar")
    same_table(found.edges(), "assessment")
    same_table(found.replication.curve, "curve")
    assert [found.threshold, found.noise.pvalue, found.methods] == SAID["findings"]
    assert "-->" in set(found.edges().mark)
    goes_on(found.ensemble, interventions="set", drop=["arm", "weight"], ordinal=True)


def test_a_comparison_of_groups_opens_whole():
    found = bnvar.load(FOLDER / "groups.bnvar")
    same_table(found.edges(), "groups")
    assert found.centrality().adjusted.tolist() == SAID["centrality"]
    assert [found.pvalue, found.strength_pvalue] == SAID["pvalues"]
