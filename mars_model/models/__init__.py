"""The models. Each turns Inputs into a score for every (addressee, response) pair."""

from mars_corpus.errors import MarsError
from mars_model.models.base import Model
from mars_model.models.dynamic.model import Dynamic
from mars_model.models.encoder.model import Encoder
from mars_model.models.ranker.model import Ranker

MODELS: dict[str, type[Model]] = {
    "ranker": Ranker,
    "encoder": Encoder,
    "dynamic": Dynamic,
}


def model_named(name: str) -> type[Model]:
    if name not in MODELS:
        raise MarsError(f"Unknown model {name!r}. Choose from: {', '.join(MODELS)}.")
    return MODELS[name]
