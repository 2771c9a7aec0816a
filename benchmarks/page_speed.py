"""How soon the page of `threads` can be used, and how quickly it answers, in headless Chromium.

python -m benchmarks.page_speed [LOG | PAGE.html]

By default the log is made up, and has as many messages as a page may hold. Each time ends when the result is drawn.
"""

import json
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.made_up import chat, typed
from benchmarks.measure import command, seconds
from mars_model.threads.page import MOST_MESSAGES
from tests.support.browser import CHROMIUM, DRIVER, NO_BROWSER, chromium

RUNS, CHANNELS = 5, 10
SEARCHES = ("driver", "e", "the disk", '"how can I"', "nowhere-to-be-found")
VIEWS = ("overview", "unanswered", "people", "messages", "threads")
DRAWN = "const drawn = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));"
OPENING = f"""{DRAWN}
window.opened = new Promise((done) => addEventListener("load", done)).then(drawn).then(() => performance.now());"""
TIMED = f"""{DRAWN}
const [search, view] = arguments, field = document.querySelector("[name=q]"), start = performance.now();
if (view) document.querySelector(`#views [href^="#${{view}}"]`).click();
else field.value = search, field.dispatchEvent(new Event("input"));
return drawn().then(() => [performance.now() - start, document.getElementById("status").textContent]);"""


def made_up_log(path):
    with path.open("w") as file:
        for said in chat(range(MOST_MESSAGES)):
            channel = f"#room{said.number * CHANNELS // MOST_MESSAGES}"
            row = {"channel": channel, "time": str(said.time), "speaker": said.speaker, "text": typed(said)}
            file.write(json.dumps(row) + "\n")
    return path


def measure(page):
    """By step: the milliseconds of each run, and what the page then said. Each run loads the page afresh."""
    times, said = {}, {}
    with chromium() as browser:
        browser.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": OPENING})
        for _ in range(RUNS):
            browser.open(page)
            steps = {"open": (browser.execute_script("return window.opened"), browser.texts("#status")[0])}
            for search in SEARCHES:
                steps[f"search for {search}"] = browser.execute_script(TIMED, search, None)
            browser.execute_script(TIMED, "", None)
            for view in VIEWS:
                steps[f"show {view}"] = browser.execute_script(TIMED, None, view)
            for step, (took, said[step]) in steps.items():
                times.setdefault(step, []).append(took)
    return times, said


if not (CHROMIUM and DRIVER):
    sys.exit(NO_BROWSER)
with TemporaryDirectory() as scratch:
    page = given = Path(sys.argv[1]) if sys.argv[1:] else made_up_log(Path(scratch, "chat.jsonl"))
    if given.suffix != ".html":
        page = Path(scratch, "page.html")
        print(f"`threads --html`: {seconds(command('mars-model', 'threads', given, '--html', page)):.0f} s")
    print(f"The page has {page.stat().st_size / 1e6:.1f} MB. Median and slowest of {RUNS} runs:")
    times, said = measure(page)
    for step, took in times.items():
        print(f"{step:<32}{median(took) / 1000:.3f} s  {max(took) / 1000:.3f} s  {said[step]}")
