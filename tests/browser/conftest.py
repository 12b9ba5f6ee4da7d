import pytest

from tests.browser import driving


@pytest.fixture(scope="module")
def server(chrome, tmp_path_factory):
    with driving.jupyterlab(chrome, tmp_path_factory.mktemp("jupyter")) as running:
        yield running


@pytest.fixture
def new_lab(server):
    with server.tab(1280, 1000) as tab:
        yield tab
        assert tab.errors == []


@pytest.fixture(scope="module")
def kept(server):
    with server.tab(1280, 1400) as tab:
        tab.run("", "", "")
        yield tab


@pytest.fixture
def lab(kept):
    """The module's one page and kernel, since starting them takes longer than most tests. See `rerun`."""
    kept.root = kept.page
    kept.errors.clear()
    yield kept
    assert kept.errors == []
