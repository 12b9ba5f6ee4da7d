"""`bnvar app` with a class on it."""

import contextlib
import statistics
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from playwright.sync_api import expect

import bnvar
from tests.bench.timing import header, row
from tests.browser import driving
from tests.browser.test_app import served

STUDENTS, PATIENCE = 20, 300_000


def classroom():
    """All open the page at once, and then each uploads a table of their own. Each must get its own answer."""
    with TemporaryDirectory() as folder, driving.browser() as chrome, served(home := Path(folder)) as server:
        tables = [home / f"student-{i}.csv" for i in range(STUDENTS)]
        for seed, table in enumerate(tables):
            bnvar.examples.sample("alarm", rows=2000, seed=seed).to_csv(table, index=False)
        answers = [bnvar.assess(table, seed=0, progress=False).ensemble for table in tables]
        header(
            f"{STUDENTS} students at once",
            "Seconds until the last has the answer",
            "MB of its own for each",
            "Resident MB for each",
            "GB in all",
        )

        def measure(step, began, ensembles):
            for screen, ensemble in zip(screens, ensembles, strict=True):
                expect(screen.page.locator(".bnvar-spread")).to_have_text(
                    ensemble.variability().headline, timeout=PATIENCE
                )
                expect(screen.page.locator(".bnvar-headline")).to_contain_text(
                    "can be trusted", timeout=PATIENCE
                )
            seconds, kernels = (
                time.monotonic() - began,
                [kernel.memory_full_info() for kernel in server.kernels()],
            )
            assert len(kernels) == STUDENTS and not any(screen.errors for screen in screens)
            whole = sum(one.pss for one in [*kernels, psutil.Process(server.process.pid).memory_full_info()])
            own, resident = (
                statistics.median(getattr(one, kind) for one in kernels) / 1e6 for kind in ("uss", "rss")
            )
            row(step, seconds, own, resident, whole / 1e9)

        with contextlib.ExitStack() as stack:
            screens = [driving.Screen(stack.enter_context(chrome.new_page())) for _ in tables]
            example = bnvar.assess(
                bnvar.examples.sample("asia", rows=1000, seed=0), seed=0, progress=False
            ).ensemble
            began = time.monotonic()
            for screen in screens:
                screen.page.evaluate("url => void setTimeout(() => { location = url; })", server.url)
            measure("Opening the example", began, [example] * STUDENTS)
            began = time.monotonic()
            for screen, table in zip(screens, tables, strict=True):
                screen.upload(table)
            measure("Each uploading alarm 2,000", began, answers)
