"""Training samples a second of `dynamic` at the paper's sizes, against a yardstick that prints its own.

python -m benchmarks.train_speed RELEASE YARDSTICK.py [DEVICE]

Ours includes making each batch. The yardstick makes its batches beforehand.
"""

import subprocess
import sys
import time
from statistics import median

from mars_corpus.release import Release
from mars_model.models import Dynamic
from mars_model.models.devices import Team, choose_device
from mars_model.models.settings import Settings
from mars_model.training import Data
from mars_model.training.methods import Stage

STEPS, WARM_UP = 150, 5
release, yardstick, device = (*sys.argv[1:], "cpu")[:3]
data = Data(Release(release), Dynamic.open_vectors())


def ours(settings):
    model = Dynamic(data.vectors, Dynamic.Config()).to(choose_device(device))
    trainer = data.trainer(model, Stage("speed", ("en",)), settings, Team())
    for number, step in enumerate(trainer.steps(0)[: WARM_UP + STEPS]):
        if number == WARM_UP:
            start = time.perf_counter()
        loss = trainer.step(step, number)
    loss.item()
    return STEPS * settings.batch_size / (time.perf_counter() - start)


rounds = [(ours(Settings()), float(subprocess.check_output([sys.executable, yardstick, release]))) for _ in range(3)]
fast, plain = map(median, zip(*rounds, strict=True))
print(f"dynamic {fast:.0f} samples/s, yardstick {plain:.0f}: {fast / plain:.1f} times as fast")
print(f"fully shuffled (--neighbours 1): {ours(Settings(neighbours=1)):.0f} samples/s")
