"""Picking a valley in a real JupyterLab."""

import re

import numpy as np
import pandas as pd
from playwright.sync_api import expect


def survey(rows=800):
    age, sleep, *errors = np.random.default_rng(0).normal(size=(5, rows))
    table = {"age": (48 + 12 * age).round(), "sleep": (7 + sleep).round(1)}
    table["mood"] = (50 + 12 * np.abs(age) + 4 * sleep + 5 * errors[0]).round()
    table["pressure"] = (125 + 8 * age + 10 * errors[1]).round()
    table["dizzy"] = np.where(np.abs(table["pressure"] - 125) / 8 + errors[2] > 2, "yes", "no")
    return pd.DataFrame(table)


def pick(lab, u, v):
    network = lab.view("network")
    lab.click_at(network.get_by_label(re.compile(f"^({u} – {v}|{v} – {u}):")).locator(".bnvar-halo"))
    return network.locator(".bnvar-relation")


def test_a_picked_edge_shows_its_data(new_lab):
    lab = new_lab
    survey().to_csv(lab.folder / "survey.csv", index=False)
    lab.run('import bnvar\ndashboard = bnvar.explore("survey.csv")\ndashboard')
    lab.finished()
    expect(lab.root.locator(".bnvar-headline")).to_contain_text("4 edges can be trusted", timeout=120_000)
    chart = pick(lab, "age", "mood")
    expect(chart.locator(".bnvar-chart-title")).to_have_text("mood against age, given sleep")
    expect(chart.locator(".dot").nth(700)).to_be_attached()
    expect(pick(lab, "pressure", "dizzy")).to_contain_text("dizzy: yes")
    lab.page.keyboard.press("Escape")
    expect(chart).to_be_hidden()
