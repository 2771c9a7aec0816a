"""How a model is trained. No torch."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    """The defaults are the paper's Table 4. Limits hold for each stage of a method."""

    batch_size: int = 32
    learning_rate: float = 1e-3
    weight_decay: float = 1e-4
    transfer_rate: float = 1e-4  # the learning rate of the stages after pre-training
    max_epochs: int = 30
    patience: int = 5
    max_steps: int | None = None
    seed: int = 0
    neighbours: int = 8  # a batch is made of runs of this many consecutive samples, which share most of their context
    validation_samples: int = 4_000  # at most, of each language
    anneal: bool = False  # warm the learning rate up and run it down to 0, with decoupled weight decay
    rebalance: bool = False  # thin a language that would fill most of an epoch
    critic_weight: float = 0.5
    critic_steps: int = 5


def default_settings(model: str, samples: int) -> Settings:
    """Five passes suit the ranker on a month of logs. A small release needs more, to take enough steps."""
    if model == "dynamic":
        return Settings()
    epochs = min(max(5, 40_000 // samples), 30)
    return Settings(64, 2e-3, 0.05, 5e-4, max_epochs=epochs, neighbours=4, anneal=True, rebalance=True)
