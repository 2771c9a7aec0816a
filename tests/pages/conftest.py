import pytest

from tests.support.browser import CHROMIUM, DRIVER, NO_BROWSER, chromium


@pytest.fixture(scope="session")
def shared_browser():
    if not (CHROMIUM and DRIVER):
        pytest.skip(NO_BROWSER)
    with chromium() as browser:
        yield browser


@pytest.fixture
def browser(shared_browser):
    """A test fails if a script threw an error, or if the page's policy blocked anything."""
    yield shared_browser
    assert shared_browser.errors() == []
