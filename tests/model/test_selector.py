import json
import subprocess
import sys
from pathlib import Path

import pytest

from mars_corpus.errors import MarsError
from mars_model import Selector
from mars_model.evaluation.inference import choose
from tests.support import formats
from tests.support.commands import refuses, succeeds
from tests.support.hub import Hub
from tests.support.logs import conversation, tree, write

CONTEXT = [
    {"speaker": "ann", "text": "grub does not start"},
    {"speaker": "bob", "text": "ann: grub from which disk?"},
    {"speaker": "cyd", "text": "samba is slow"},
]
ASKED = {"context": CONTEXT, "speaker": "ann", "responses": ["samba needs a restart", "grub is on the first disk"]}


@pytest.fixture(scope="module")
def selector(run):
    return Selector.from_pretrained(run)


def test_a_conversation_gets_ranked_answers(selector):
    prediction = selector.predict(ASKED)
    assert (prediction["addressee"], prediction["response"]) == ("bob", ASKED["responses"][1])
    assert [entry["index"] for entry in prediction["responses"]] == [1, 0]
    assert [entry["name"] for entry in prediction["addressees"]] == ["bob", "cyd"]


@pytest.mark.parametrize("response", ["@bea restart the build", "bea: restart the build", "restart the build, bea"])
def test_a_name_in_the_response_is_evidence_and_an_address_settles_it(selector, response):
    said = [("ann", "grub fails"), ("bea", "ann: grub on which disk?"), ("cyd", "is samba down?")]
    asked = {"context": [{"speaker": by, "text": text} for by, text in said], "speaker": "dan", "responses": [response]}
    unnamed, named = (
        next(entry["probability"] for entry in prediction["addressees"] if entry["name"] == "bea")
        for prediction in selector.predict([asked | {"responses": ["restart the build"]}, asked])
    )
    assert unnamed < 0.5 < named < 1 if response.endswith("bea") else named == 1


def test_predict_chooses_as_the_evaluator_does(selector, release, samples):
    rows = next(release.tables("en", "test")).to_pylist()
    choices = choose(selector.run.model, samples)[10]
    predictions = selector.predict([row | {"responses": row["responses_10"], "language": "en"} for row in rows])
    for row, prediction, slot, response in zip(rows, predictions, choices.addressee, choices.response, strict=True):
        assert (prediction["addressee"], prediction["response"]) == (
            row["addressee_candidates"][slot - 1],
            row["responses_10"][response],
        )


@pytest.mark.parametrize(
    ("change", "addressees", "responses"),
    [
        ({"context": []}, 0, 2),
        ({"context": [], "responses": []}, 0, 0),
        ({"context": CONTEXT[:1]}, 0, 2),
        ({"speaker": "newcomer"}, 3, 2),
        ({"speaker": "ANN", "responses": None}, 2, 0),
        ({"responses": ["only"]}, 2, 1),
        ({"responses": [f"reply {number}" for number in range(100)]}, 2, 100),
        ({"context": [{"speaker": "bob", "text": "word " * 200_000}]}, 1, 2),
        ({"context": [{"speaker": "太郎", "text": "音が出ません 🎧", "time": "2020-01-05T9:05:00"}] * 40}, 1, 2),
    ],
)
def test_unusual_conversations_get_sensible_answers_alone_or_in_a_batch(selector, change, addressees, responses):
    alone, (_, in_batch) = selector.predict(ASKED | change), selector.predict([ASKED, ASKED | change])
    for key, count in (("addressees", addressees), ("responses", responses)):
        probabilities = [entry["probability"] for entry in alone[key]]
        assert (len(probabilities), sum(probabilities)) == (count, pytest.approx(min(count, 1)))
        assert [entry["probability"] for entry in in_batch[key]] == pytest.approx(probabilities, abs=1e-4)


@pytest.mark.parametrize(
    "asked",
    [
        "hello",
        {"context": CONTEXT},
        *(ASKED | one for one in ({"context": ["hi"]}, {"responses": "one"}, {"responses": [" "]})),
    ],
)
def test_a_malformed_conversation_gets_a_clear_error(selector, asked):
    with pytest.raises(MarsError):
        selector.predict(asked)


def test_a_saved_model_gives_the_same_scores_in_a_fresh_process_and_from_the_hub(selector):
    selector.save_pretrained("saved")
    selector.save_pretrained("saved")
    assert "| de |" in Path("saved/README.md").read_text()
    program = (
        "import json; from mars_model import Selector; first = Selector.from_pretrained('saved');"
        "first.push_to_hub('us/ranker');"
        f"print(json.dumps([one.predict({ASKED}) for one in (first, Selector.from_pretrained('us/ranker'))]))"
    )
    with Hub() as hub:
        output = subprocess.check_output([sys.executable, "-c", program], env=hub.environment("home"))
    assert json.loads(output) == [selector.predict(ASKED)] * 2
    assert hub.repositories["model", "us/ranker"].private
    assert not any(str(Path.cwd().parent).encode() in content for content in tree("saved").values())


def test_a_private_repository_goes_public_only_in_place_of_its_history(run):
    program = (
        f"from mars_model import Selector; selector = Selector.from_pretrained({str(run)!r})\n"
        "selector.push_to_hub('us/ranker')\n"
        "try: selector.push_to_hub('us/ranker', private=False)\n"
        "except Exception as error: print(error)\n"
        "selector.push_to_hub('us/ranker', private=False, replace_history=True)"
    )
    with Hub() as hub:
        assert b"would become public" in subprocess.check_output(
            [sys.executable, "-c", program], env=hub.environment("home")
        )
    repository = hub.repositories["model", "us/ranker"]
    assert (repository.private, len(repository.commits)) == (False, 2)


def test_saving_spares_other_files(selector):
    selector.save_pretrained("saved")
    for folder in ("saved", "mine"):
        write(f"{folder}/notes.txt", "mine")
        with pytest.raises(MarsError):
            selector.save_pretrained(folder)
        assert Path(folder, "notes.txt").exists()


def test_predict_reads_the_end_of_a_log_in_any_format(run):
    outputs = {
        succeeds(
            "mars-model",
            "predict",
            run,
            writer(writer.__name__, conversation()),
            "--as",
            "ann",
            "--candidate",
            "ssh it is",
            "--candidate",
            "\x1b[2J[red]no",
        )
        for writer in formats.WRITERS
    }
    (output,) = outputs
    assert "[red]no" in output
    assert "\x1b" not in output
    assert "Responses" not in succeeds("mars-model", "predict", run, "ubuntu", "--as", "ann")
    formats.irssi("ubuntu", conversation(), "#other.log")
    assert "--channel" in refuses("mars-model", "predict", run, "ubuntu", "--as", "ann")


def test_predict_reads_across_midnight_and_takes_an_at_sign(run):
    before = [f"2020-01-05 23:5{at},{nick},grub {at}" for at, nick in enumerate(["bob", "cyd", "ann"])]
    write("chat.csv", ["time,speaker,text", *before, "2020-01-06 00:01,ann,anyone?"])
    prediction = json.loads(succeeds("mars-model", "predict", run, "chat.csv", "--as", "@ann", "--json"))
    assert {entry["name"] for entry in prediction["addressees"]} == {"bob", "cyd"}
