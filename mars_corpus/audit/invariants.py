"""What must hold for each sample. `keys` gives each text a number that is equal where their `text_key`s are."""

import numpy as np

from mars_corpus.audit.arrays import MessageArrays, SampleArrays


def broken(
    samples: SampleArrays, messages: MessageArrays | None, keys: np.ndarray, protocol: str
) -> dict[str, np.ndarray]:
    """[N] For each fault, which samples have it. A translation has no `messages`."""
    rows = np.arange(len(samples.line))
    among_ten = (samples.responses_2[:, :, None] == samples.responses_10[:, None]).any(2).all(1)
    same_answer = samples.responses_2[rows, samples.label_2] == samples.true
    wrong_candidates = (samples.candidates != _other_speakers(samples)).any(1)
    faults = {
        "a sample stands twice": ~np.isin(rows, np.unique(_places(samples), return_index=True)[1]),
        "a candidate is repeated": _repeats(keys[samples.responses_2]) | _repeats(keys[samples.responses_10]),
        "the 2 candidates and their label disagree with the 10": ~(among_ten & same_answer),
        "the addressee or its candidates disagree with the context": (
            wrong_candidates | (samples.addressee == samples.speaker)
        ),
    }
    if messages:
        faults["the answer is not what the corpus has at that line"] = ~_is_in_corpus(samples, messages)
    if protocol != "paper":
        faults[f"a false response stands in the context, under the {protocol} protocol"] = false_in_context(
            samples, keys
        )
    if messages and protocol == "speaker":
        said = np.isin(_pairs(samples.speaker[:, None], samples.responses_10), _pairs(messages.speaker, messages.text))
        faults["a false response is not the responder's own, under the speaker protocol"] = ~said.all(1)
    return faults


def false_in_context(samples: SampleArrays, keys: np.ndarray) -> np.ndarray:
    in_context = (keys[samples.responses_10][:, :, None] == keys[samples.texts][:, None]).any(2)
    return (in_context & (np.arange(in_context.shape[1]) != samples.label_10[:, None])).any(1)


def _other_speakers(samples: SampleArrays) -> np.ndarray:
    """[N, C] Each once, the latest first."""
    speakers = samples.speakers[:, ::-1]
    is_first = ~np.tril(speakers[:, :, None] == speakers[:, None], -1).any(2)
    kept = speakers * (is_first & (speakers != samples.speaker[:, None]))
    return np.take_along_axis(kept, np.argsort(kept == 0, axis=1, kind="stable"), 1)


def _is_in_corpus(samples: SampleArrays, messages: MessageArrays) -> np.ndarray:
    if not len(messages.line):
        return np.zeros(len(samples.line), bool)
    places, wanted = _places(messages), _places(samples)
    order = np.argsort(places)
    at = order[np.minimum(places.searchsorted(wanted, sorter=order), len(order) - 1)]
    same_people = (messages.speaker[at] == samples.speaker) & (messages.addressee[at] == samples.addressee)
    return (places[at] == wanted) & same_people & (messages.text[at] == samples.true)


def _places(arrays: SampleArrays | MessageArrays) -> np.ndarray:
    return _pairs(arrays.document, arrays.line)


def _pairs(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """One number for two. The second may be a line or a message's id, and so is given 40 bits."""
    return (first.astype(np.int64) << 40) + second


def _repeats(rows: np.ndarray) -> np.ndarray:
    return (np.diff(np.sort(rows, 1)) == 0).any(1)
