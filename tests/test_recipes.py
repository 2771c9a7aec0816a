import os
import subprocess
import sys
from pathlib import Path

import pytest

from mars_corpus.release import Release
from tests.support.logs import write_archive, write_day
from tests.support.site import Site


@pytest.mark.parametrize(
    ("recipe", "out", "documents"), [("ubuntu_2015.sh", "m-ars", 3), ("ubuntu_all_years.sh", "m-ars-all", 6)]
)
def test_a_recipe_makes_its_release(recipe, out, documents):
    (write_archive("site", days=3, languages=["de"]) / "2020").rename("site/2015")
    for day in (4, 5, 6):
        write_day("site", day, "de")
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    with Site("site") as site:
        script = Path(__file__).parents[1] / "builder_scripts" / recipe
        subprocess.run(["sh", script, "--base-url", site.url, "--delay", "0"], env=environment, check=True)
    assert Release(out).totals("de")["documents"] == documents
