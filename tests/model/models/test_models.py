"""What holds for every model."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest
import torch

from mars_corpus.release.numbers import TextNumbers
from mars_model import runs
from mars_model.data.samples import Inputs, input_arrays
from mars_model.models import MODELS, Encoder
from mars_model.training.methods import stages_of
from mars_model.training.optimizers import Muon
from mars_model.training.selection import PreparedRelease, Selection
from mars_model.training.trainer import Trainer
from tests.support.models import CPU


@pytest.fixture(params=MODELS)
def model(request, encoder):
    torch.manual_seed(0)
    kind = MODELS[request.param]
    return kind(kind.open_embeddings([encoder], CPU), kind.Config()).eval()


def logits(model, inputs):
    with torch.no_grad():
        return model.output(inputs, model.prepare(inputs)).pairs


def test_a_score_depends_on_the_allowed_columns_of_its_own_row_alone(model, release, samples):
    together = logits(model, samples.inputs)
    table = next(release.tables("en", "test")).select(["context", "speaker", "addressee_candidates", "responses_10"])
    for at in (0, 7, 40):
        row = table.to_pylist()[at]
        for column in (0, 9):
            number, alone = TextNumbers(), row | {"responses_10": [row["responses_10"][column]]}
            arrays = input_arrays(pa.Table.from_pylist([alone], table.schema), number, 15, 1)
            scores = logits(model, Inputs("en", list(number.numbers), **arrays))[0, :, 0]
            torch.testing.assert_close(scores, together[at, : len(scores), column], atol=1e-4, rtol=1e-4)
    assert together[7, 1].std() > 1e-3


def test_many_responses_are_scored_in_groups(model, samples, monkeypatch):
    inputs = samples.inputs.take(slice(3))
    monkeypatch.setattr(runs, "RESPONSES_AT_ONCE", 4)
    ((_, output),) = runs.outputs(model, inputs, model.prepare(inputs))
    np.testing.assert_allclose(output.pairs, logits(model, inputs), atol=1e-4, rtol=1e-4)


def test_a_ranker_gives_the_same_logits_in_numpy_as_in_torch(run, samples):
    inputs = replace(samples.inputs, texts=[text.replace(" 1", " bob 1") for text in samples.inputs.texts])
    models = [runs.Run.load(run, device).model for device in ("cpu", "cpu:0")]
    assert [isinstance(model, torch.nn.Module) for model in models] == [False, True]
    in_numpy, in_torch = (model.logits(inputs, model.prepare(inputs)) for model in models)
    np.testing.assert_allclose(in_numpy.pairs, in_torch.pairs, atol=1e-4, rtol=1e-4)
    np.testing.assert_allclose(in_numpy.addressees, in_torch.addressees, atol=1e-4, rtol=1e-4)


def test_a_step_never_reads_a_value_back_from_the_device(model, release):
    """The meta device holds no values, so anything that would make a GPU's host wait raises there."""
    if isinstance(model, Encoder):  # transformers itself reads a mask, to choose a kernel
        model.encoder.register_forward_pre_hook(lambda _, given, mask: (given, {}), with_kwargs=True)
    task = Selection(model, PreparedRelease(release, model.embeddings), ("en", "de"), model.settings)
    trainer = Trainer(task, stages_of("wgan", ["en"], ["de"])[-1], model.settings)
    feeder = trainer.feeder(trainer.steps(0), 0)
    trainer.step(feeder[0])
    for module in (model, trainer.critics.distance):
        module.to("meta")
    trainer.optimizers["optimizer"] = torch.optim.Adam(model.parameters())
    if model.settings.muon:
        trainer.optimizers["muon"] = Muon(
            [model.get_parameter("networks.0.scorer.pair.weight")], {"lr": 0.1, "weight_decay": 0.1}
        )
    trainer.critics.optimizer = torch.optim.Adam(trainer.critics.distance.parameters())
    assert trainer.step(feeder[1]).is_meta


def test_mixed_precision_gives_nearly_the_same_loss(model, samples):
    inputs, addressee = samples.inputs.take(slice(16)), torch.tensor(samples.addressee[:16]).long()
    with torch.autocast("cpu", torch.bfloat16):
        output = model.output(inputs, model.prepare(inputs))
    loss = model.loss(output, addressee)
    loss.backward()
    assert loss.item() == pytest.approx(
        model.loss(model.output(inputs, model.prepare(inputs)), addressee).item(), rel=0.03
    )
    assert all(parameter.grad.isfinite().all() for parameter in model.parameters())


def test_texts_without_any_word_give_finite_scores(model, samples):
    assert (
        logits(model, replace(samples.inputs.take(slice(3)), texts=[""] * len(samples.inputs.texts))).isfinite().all()
    )


def test_only_cuda_gets_copies_that_do_not_block(model, monkeypatch):
    """On Apple's GPUs such a copy can outlive its source."""
    asked, to = [], torch.Tensor.to
    model.to("meta")
    monkeypatch.setattr(torch.Tensor, "to", lambda *given, **options: asked.append(options) or to(*given, **options))
    assert model.tensor(np.zeros(3)).is_meta
    assert asked == [{}]
