import json
import shutil
from pathlib import Path

import transformers

from mars_model.embeddings.pieces import EncoderVectors
from mars_model.embeddings.transformer import Transformer
from mars_model.reproduce.translation import Translator
from tests.support.models import CPU


def test_no_model_is_loaded_with_kernels_from_the_hub(encoder, translator, monkeypatch):
    asked = []
    monkeypatch.setenv("USE_HUB_KERNELS", "YES")
    monkeypatch.setenv("MARS_CACHE", "cache")
    monkeypatch.setattr(transformers.PreTrainedModel, "set_use_kernels", lambda _, wanted, *rest: asked.append(wanted))
    Transformer(encoder).load(None)
    EncoderVectors(encoder, CPU)
    Translator(translator, "en", "de", CPU)
    assert asked == [False] * 3


def test_a_config_cannot_ask_for_a_kernel(encoder):
    config = Path(shutil.copytree(encoder, "copy"), "config.json")
    config.write_text(json.dumps(json.loads(config.read_text()) | {"attn_implementation": "someone/their-kernel"}))
    assert Transformer("copy").load(None).config._attn_implementation in ("sdpa", "eager")
