"""The dashboard's tabs, in the order of the user's questions, and the pages under each."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import ipywidgets as w
import traitlets as tl

from bnvar.widgets import _parts
from bnvar.widgets._assessed import Calibration, Replication
from bnvar.widgets._coins import Test, TwoEdgeLab
from bnvar.widgets._comparison import ComparisonView, SampleSizes
from bnvar.widgets._covariance import Bounds, Covariance, Spectrum
from bnvar.widgets._data import Data
from bnvar.widgets._effects import Effects
from bnvar.widgets._groups import Groups
from bnvar.widgets._measures import Convergence
from bnvar.widgets._network import Network
from bnvar.widgets._view import View


class Page(NamedTuple):
    tab: str
    views: list[Callable[[Any], View]]
    question: str = ""  # where its tab has several


PAGES = {
    "data": Page("Data", [Data]),
    "edges": Page("Network", [Network, partial(Covariance, most=15)]),
    "calibration": Page("How sure?", [Calibration], "How many edges are false?"),
    "enough": Page("How sure?", [Replication, SampleSizes, Convergence], "Do I have enough data?"),
    "learners": Page("How sure?", [ComparisonView], "Which learner is steadier?"),
    "together": Page("What moves together?", [Bounds, Covariance, Spectrum]),
    "effects": Page("Effects", [Effects]),
    "groups": Page("Groups", [Groups]),
    "lab": Page("Teaching", [TwoEdgeLab], "Two-edge lab"),
    "chance": Page("Teaching", [Test], "Just coin flips?"),
}


class Tabs(w.VBox):
    """`value` is the key of the open page. A tab opens at the page that it last showed."""

    value = tl.Unicode("edges")

    def __init__(self) -> None:
        super().__init__()
        names = dict.fromkeys(page.tab for page in PAGES.values())
        self._tabs = _parts.classed(w.ToggleButtons(options=list(names), value=PAGES[self.value].tab), "tabs")
        self._pages = {
            name: w.ToggleButtons(options=[(p.question, key) for key, p in PAGES.items() if p.tab == name])
            for name in names
        }
        for pages in self._pages.values():
            _parts.classed(pages, "pages").observe(self._pressed, "value")
        self._tabs.observe(self._pressed, "value")
        self.observe(self._follow, "value")
        self._follow()

    def _pressed(self, _change: Any) -> None:
        self.value = self._pages[self._tabs.value].value

    def _follow(self, _change: Any = None) -> None:
        key, page = self.value, PAGES[self.value]
        with self._tabs.hold_trait_notifications(), self._pages[page.tab].hold_trait_notifications():
            self._pages[page.tab].value, self._tabs.value = key, page.tab
        self.children = [self._tabs, self._pages[page.tab]] if page.question else [self._tabs]
