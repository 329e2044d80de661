import pytest

from tests.browser.driver import Page, Server, geckodriver, start_browser, start_firefox


@pytest.fixture(scope="session")
def server():
    running = Server()
    yield running
    running.stop()


@pytest.fixture(scope="session")
def browser(tmp_path_factory):
    with start_browser(tmp_path_factory.mktemp("downloads")) as running:
        yield running


@pytest.fixture(scope="session")
def firefox(tmp_path_factory):
    if not geckodriver():
        pytest.skip("Firefox or geckodriver is missing. `sh tests/need.sh firefox` installs them where it can.")
    with start_firefox(tmp_path_factory.mktemp("downloads")) as running:
        yield running


@pytest.fixture
def page(browser, server):
    """A laptop's window. The test fails if it leaves an error in the console."""
    opened = Page(browser, server.url).display()
    opened.errors()
    yield opened
    errors = opened.errors()
    opened.leave()
    assert errors == []
