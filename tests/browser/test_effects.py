"""From a file to an effect in a real JupyterLab, with no code."""

from playwright.sync_api import expect

from tests.causes.test_marks import drawn


def test_marks_are_drawn_and_an_effect_is_asked_for(new_lab):
    lab = new_lab
    drawn(["bc", "dc", "ca"], 800).to_csv(lab.folder / "study.csv", index=False)
    lab.run('import bnvar\ndashboard = bnvar.explore("study.csv")\ndashboard')
    lab.finished()
    network, effects = lab.view("network"), lab.view("effects")
    expect(network.locator(".bnvar-circle")).to_have_count(2, timeout=120_000)
    expect(network.locator(".bnvar-legend")).to_contain_text("A ○→ B: B does not cause A")
    lab.root.get_by_label("Directions").check()
    expect(lab.view("covariance")).to_contain_text("−1 if reversed")
    lab.ask("effects")
    expect(effects).to_contain_text("The effect of raising c by one unit on the mean of a is")
    expect(effects.locator(".bnvar-grouped")).to_have_count(4)
    lab.choose("Cause", "b")
    expect(effects).to_contain_text("A hidden cause could lie behind b – c")
    lab.choose("Hidden causes", "none")
    expect(effects).to_contain_text("The effect of raising b by one unit", timeout=120_000)
    expect(effects.locator(".bnvar-circle")).to_have_count(0)
    lab.press("Copy call")
    expect(lab.root.locator(".bnvar-code")).to_contain_text("hidden_causes=False, seed=0).effect('b', 'a')")
    lab.python('bnvar.assess("study.csv", seed=0).save("study.bnvar")')
    lab.command("docmanager:open", path="study.bnvar")
    expect(lab.page.locator(".bnvar-viewer .bnvar-circle")).to_have_count(2)
    expect(lab.page.locator(".bnvar-viewer .bnvar-legend")).to_contain_text("A → B: A causes B")
