"""The pages of `stats` and `report`, in a real browser."""

import pytest

from tests.support.browser import DESKTOP, PHONE
from tests.support.commands import succeeds

INKS = "return [getComputedStyle(document.body).color, getComputedStyle(document.querySelector('svg text')).fill]"


@pytest.mark.parametrize(
    "command", [("mars-corpus", "stats"), ("mars-model", "report", "partner", "random", "--dataset")]
)
def test_it_fits_a_phone_can_be_read_in_both_themes_and_has_examples_of_each_language(browser, release, command):
    succeeds(*command, release.folder, "--html", "page.html")
    for size, theme in ((DESKTOP, "light"), (PHONE, "dark")):
        browser.open("page.html", size=size, theme=theme)
        for language in ("English", "German", "Italian"):
            summary = browser.find_element("xpath", f"//summary[starts-with(., '{language}')]")
            summary.click()
            assert summary.find_element("xpath", "../article").is_displayed()
        assert browser.overflow(size) == 0
        assert browser.lowest_contrast() >= 4.5
        ink, plots_ink = browser.execute_script(INKS)
        assert plots_ink == ink
