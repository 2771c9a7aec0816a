import os
import tempfile

# Before any library reads them: no test may reach a real host, a real token or the user's caches.
_home = tempfile.TemporaryDirectory(prefix="mars-tests-")
os.environ.update(
    HF_HOME=f"{_home.name}/hf",
    HF_ENDPOINT="http://127.0.0.1:9",
    HF_UPDATE_DOWNLOAD_COUNTS="0",
    HF_HUB_DISABLE_XET="1",
    HF_HUB_DISABLE_TELEMETRY="1",
    HF_HUB_DISABLE_PROGRESS_BARS="1",
    MARS_CACHE=f"{_home.name}/mars",
    OMP_NUM_THREADS="1",
    NO_PROXY="127.0.0.1",
)
for _name in ("HF_TOKEN", "HF_HUB_CACHE", "HF_DATASETS_CACHE", "HF_HUB_OFFLINE", "MARS_DATASET"):
    os.environ.pop(_name, None)

import pytest  # noqa: E402
from hypothesis import settings  # noqa: E402

from mars_corpus.build import build  # noqa: E402
from mars_corpus.options import BuildOptions  # noqa: E402
from tests.support.logs import SPLIT_AT, write_archive  # noqa: E402

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def logs(tmp_path_factory):
    return write_archive(tmp_path_factory.mktemp("archive") / "logs")


@pytest.fixture(scope="session")
def release(logs):
    return build(logs, logs.parent / "release", BuildOptions(split_at=SPLIT_AT), workers=1).release


@pytest.fixture(scope="session")
def hard_release(logs):
    return build(logs, logs.parent / "hard", BuildOptions(split_at=SPLIT_AT, protocol="hard"), workers=1).release


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
