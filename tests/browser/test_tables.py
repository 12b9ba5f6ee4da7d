"""A table of frequencies, a weighted survey and a matrix, taken through the Data tab."""

from playwright.sync_api import expect

import bnvar
from tests.data import kinds
from tests.data.studies import chain


def upload(lab, name, table, **how):
    table.to_csv(lab.folder / name, **{"index": False} | how)
    lab.upload(lab.folder / name)
    return lab.view("data")


def test_rows_that_are_not_one_case_each(new_lab):
    lab = new_lab
    lab.run("import bnvar\ndashboard = bnvar.explore()\ndashboard")
    lab.finished()
    lab.ask("data")
    headline = lab.root.locator(".bnvar-headline")

    data = upload(lab, "tally.csv", kinds.tallied(bnvar.examples.sample("sprinkler", rows=50_000, seed=0)))
    expect(data.locator(".bnvar-question")).to_contain_text("Is this a table of frequencies?")
    data.get_by_role("button", name="Freq counts the cases").click()
    expect(data).to_contain_text("tally.csv: 50,000 cases and 3 columns in use")
    expect(headline).to_contain_text("3 edges can be trusted", timeout=120_000)

    upload(lab, "survey.csv", kinds.surveyed(chain(6000, 5), 1000, 0).round(3))
    expect(data.locator(".bnvar-question")).to_contain_text("sampling weights")
    lab.choose("Column", "weight")
    lab.choose("is", "the sampling weight")
    expect(data).to_contain_text("effective sample size (Kish, 1965)")
    expect(headline).to_contain_text("4 edges can be trusted", timeout=120_000)

    upload(lab, "matrix.csv", chain(400, 3).corr().round(2), index=True)
    expect(data).to_contain_text("Use “Cases behind the matrix”")
    lab.type("Cases behind the matrix", "400")
    expect(data).to_contain_text("matrix.csv: 400 cases and 3 columns in use")
    expect(headline).to_contain_text("2 edges can be trusted", timeout=120_000)
