"""Running the two commands, in this process or as real ones."""

import json
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from click.testing import CliRunner

from mars_corpus.cli import main as corpus_main
from mars_model.cli import main as model_main


def invoke(command, *arguments):
    main = {"mars-corpus": corpus_main, "mars-model": model_main}[command]
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def succeeds(command, *arguments):
    result = invoke(command, *arguments)
    assert result.exit_code == 0, result.output
    return result.stdout


def refuses(command, *arguments):
    """The one line of the error."""
    result = invoke(command, *arguments)
    assert result.exit_code != 0, result.output
    (line,) = (line for line in result.stderr.splitlines() if line.startswith("Error: "))
    assert result.stderr.endswith(line + "\n")
    return line


def previewed(path, *options, keys=("speaker", "addressee", "text")):
    """Each message as a build would store it: the values of `keys`, or the value if that is one key."""
    records = map(json.loads, succeeds("mars-corpus", "preview", path, "--jsonl", *options).splitlines())
    return [record[keys] if isinstance(keys, str) else tuple(map(record.get, keys)) for record in records]


def command_line(command, *arguments):
    return [str(Path(sys.executable).with_name(command)), *map(str, arguments)]


@contextmanager
def started(command, *arguments, **options):
    """A process in its own group, as a shell would start it."""
    line = command_line(command, *arguments)
    pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(line, start_new_session=True, **pipes, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.005)
    return value


def alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False
