import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from mars_corpus.release import Release
from mars_model.store import RUN, THREADS
from tests.support.logs import conversation, site_lines, tree, typed, write, write_archive, write_day
from tests.support.site import Site
from tests.support.threads import write_annotated

RECIPES = Path(__file__).parents[1] / "builder_scripts"


def run(recipe, *arguments, environment=os.environ):
    environment = environment | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    subprocess.run(["sh", RECIPES / recipe, *arguments], env=environment, check=True)


def test_the_whole_site_becomes_a_release():
    (write_archive("site", days=3, languages=["de"]) / "2020").rename("site/2015")
    for day in (4, 5, 6):
        write_day("site", day, "de")
    with Site("site") as site:
        run("ubuntu_all_years.sh", "--base-url", site.url, "--delay", "0")
    assert Release("m-ars-all").totals("de")["documents"] == 6


def test_the_shipped_models_are_rebuilt():
    for day, later in ((1, 1), (2, 18), (3, 21)):
        write(f"logs/2013/01/{later:02}/#ubuntu.txt", site_lines(conversation(length=200, seed=day)))
    said = [(day, *turn) for day in ("06-01", "07-01", "08-02") for turn in conversation(length=200, seed=day)]
    rows = (f"1\tours\t2016-{day}T{time}Z\t2\t{by}\t3\t{typed(to, text)}" for day, time, by, to, text in said)
    write("rooms/ours.tsv", list(rows))
    write_annotated("links/train", [7, 9, 10]), write_annotated("links/dev", [8])

    for folder, seed in (("train", 4), ("dev", 5), ("test", 6)):
        turns = [
            {"speaker": by, "text": text, "addressee": to} for _, by, to, text in conversation(length=200, seed=seed)
        ]
        write(f"replies/{folder}/talk-{seed}.jsonl", list(map(json.dumps, turns)))
    run("default_model.sh", "links", "logs", "rooms", "replies", "--max-steps", "1", "--batch-size", "8")
    assert "BSD 3-Clause" in Path("default-model/README.md").read_text()
    assert tree("default-model").keys() == tree(RUN.find(None)).keys()

    recipes = Path(
        shutil.copytree(RECIPES, "recipes", ignore=shutil.ignore_patterns("[b-z]??.chats.txt", "*.annotation.txt"))
    )
    for folder, seed in (("train", 4), ("dev", 5)):  # our annotations are for the real tables
        write(recipes / f"links/{folder}/talk-{seed}.annotation.txt", ["0 0 -", "0 1 -", "1 2 -"])
    run(recipes.resolve() / "threads_model.sh", "links", "logs", "rooms", "replies", "--max-steps", "2")
    assert "CC BY 4.0" in Path("threads-model/README.md").read_text()
    assert tree("threads-model").keys() == tree(THREADS.find(None)).keys()
