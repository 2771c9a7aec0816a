"""Training samples a second of each model with its default batches, against fully shuffled ones.

python -m benchmarks.train_speed RELEASE [DEVICE [MODEL...]]
"""

import sys
import time
from dataclasses import replace
from statistics import median

from mars_corpus.release import Release
from mars_model.models import MODELS
from mars_model.models.devices import choose_device
from mars_model.training.methods import Stage
from mars_model.training.processes import Processes, cores_left_to, workers_for
from mars_model.training.selection import PreparedRelease, Selection
from mars_model.training.trainer import Trainer

STEPS, WARM_UP = 100, 5
release, device = Release(sys.argv[1]), choose_device(sys.argv[2] if sys.argv[2:] else "cpu")


def speed(kind, data, settings):
    processes = Processes(workers=workers_for(device, kind.cpu_workers))
    model = kind(data.embeddings, kind.Config()).to(device)
    trainer = Trainer(Selection(model, data, ("en",), settings), Stage("speed", ("en",)), settings, None, processes)
    with cores_left_to(processes.workers):
        for number, step in enumerate(trainer.feeder(trainer.steps(0)[: WARM_UP + STEPS], 0).in_order()):
            if number == WARM_UP:
                start = time.perf_counter()
            loss = trainer.step(step)
    loss.item()
    return STEPS * settings.batch_size / (time.perf_counter() - start)


for name in sys.argv[3:] or ("ranker", "dynamic"):
    kind = MODELS[name]
    data = PreparedRelease(release, kind.open_embeddings((), device))
    usual = median(speed(kind, data, kind.settings) for _ in range(3))
    shuffled = speed(kind, data, replace(kind.settings, neighbours=1))
    print(f"{name}: {usual:.0f} samples/s, {usual / shuffled:.1f} times as fast as with --neighbours 1")
