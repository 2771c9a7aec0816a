"""The models. Each turns Inputs into a score for every (addressee, response) pair."""

from mars_model.models.base import Model
from mars_model.models.dynamic.model import Dynamic
from mars_model.models.ranker.model import Ranker

MODELS: dict[str, type[Model]] = {"ranker": Ranker, "dynamic": Dynamic}
