"""A headless Chromium that downloads nothing and resolves no host."""

import os
import shutil
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path

from selenium.webdriver import Chrome, ChromeOptions, ChromeService

CHROMIUM, DRIVER = shutil.which("chromium"), shutil.which("chromedriver")
NO_BROWSER = "This needs Chromium and its driver. On Debian, run: apt-get install chromium chromium-driver"
DESKTOP, PHONE = (1280, 800), (360, 740)
ARGUMENTS = (
    "--headless",
    "--disable-dev-shm-usage",
    "--disable-gpu",
    "--lang=en-US",  # the order in which a date is typed
    "--disable-smooth-scrolling",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
    "--host-resolver-rules=MAP * ~NOTFOUND",
)
LOWEST_CONTRAST = """
const pen = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
const luminance = (colour) => {
  pen.fillStyle = colour;
  pen.fillRect(0, 0, 1, 1);
  const linear = (part) => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4);
  const [red, green, blue] = [...pen.getImageData(0, 0, 1, 1).data].map((byte) => linear(byte / 255));
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
};
const behind = (node) => {
  const colour = getComputedStyle(node).backgroundColor;
  return colour === "rgba(0, 0, 0, 0)" ? behind(node.parentElement) : colour;
};
const ratios = [...document.body.querySelectorAll("*")]
  .filter((node) => node.checkVisibility() && [...node.childNodes].some((child) => child.data?.trim()))
  .map((node) => luminance(getComputedStyle(node).color) / luminance(behind(node)));
return Math.min(...ratios.map((ratio) => Math.max(ratio, 1 / ratio)));
"""


class Browser(Chrome):
    def open(self, page, address="", size=DESKTOP, theme="light"):
        """Always loads the page afresh."""
        metrics = {"width": size[0], "height": size[1], "deviceScaleFactor": 1, "mobile": size[0] <= PHONE[0]}
        self.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        self.execute_cdp_cmd(
            "Emulation.setEmulatedMedia", {"features": [{"name": "prefers-color-scheme", "value": theme}]}
        )
        self.get("about:blank")
        self.get(Path(page).resolve().as_uri() + address)

    def one(self, selector):
        return self.find_element("css selector", selector)

    def texts(self, selector):
        return self.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map((one) => one.textContent.trim())", selector
        )

    def follow(self, text):
        link = self.find_element("partial link text", text)
        self.execute_script("arguments[0].scrollIntoView({block: 'center'})", link)  # out from under the header
        link.click()

    def overflow(self, size):
        """The pixels by which the page is wider than the window."""
        return max(self.execute_script("return document.documentElement.scrollWidth") - size[0], 0)

    def lowest_contrast(self):
        """Of any visible text against its background, as WCAG defines it."""
        return self.execute_script(LOWEST_CONTRAST)

    def accessible_names(self):
        """By role, as a screen reader gets them."""
        names = defaultdict(list)
        for node in self.execute_cdp_cmd("Accessibility.getFullAXTree", {})["nodes"]:
            if not node["ignored"]:
                names[node["role"]["value"]].append(node.get("name", {}).get("value"))
        return dict(names)

    def errors(self):
        """Since the last call. They include whatever the page's policy has blocked."""
        return [entry["message"] for entry in self.get_log("browser") if entry["level"] == "SEVERE"]


@contextmanager
def chromium():
    options = ChromeOptions()
    options.binary_location = CHROMIUM
    for argument in ARGUMENTS:
        options.add_argument(argument)
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # as root, Chromium does not start otherwise
    with Browser(options=options, service=ChromeService(DRIVER)) as browser:
        yield browser
