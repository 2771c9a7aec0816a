"""How a model is trained. Each model brings its own defaults. No torch."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The defaults are the paper's Table 4. Limits hold for each stage of a method."""

    batch_size: int = 32
    learning_rate: float = 1e-3
    encoder_rate: float | None = None  # of pretrained weights, where `learning_rate` is that of new ones
    weight_decay: float = 1e-4
    transfer_rate: float = 1e-4  # the learning rate of the stages after pre-training
    max_epochs: int | None = 30  # None leaves it to the model's `epochs_for` the stage's data
    patience: int = 5  # validations without a gain
    max_steps: int | None = None
    seed: int = 0
    neighbours: int = 8  # a batch is made of runs of this many consecutive samples, which share most of their context
    validation_samples: int = 4_000  # at most, of each language
    validate_every: int | None = None  # steps, besides at the end of each epoch
    anneal: bool = False  # warm the learning rate up and run it down to 0, with decoupled weight decay
    muon: bool = False  # for the network's matrices; see training/optimizers.py
    rebalance: bool = False  # thin a source that would fill most of an epoch
    unaddressed: int = 0  # messages that address no one, at most so many of each source in an epoch
    short_contexts: float = 0  # the share of batches that get only their last few messages
    without_times: float = 0  # and of those that get no times
    critic_weight: float = 0.5
    critic_steps: int = 5
