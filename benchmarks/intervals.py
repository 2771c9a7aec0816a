"""How often intervals hold the truth, and p-values reject, for simulated systems of equal skill.

python -m benchmarks.intervals [TRIALS]

Documents differ in size as real days do, and in difficulty, and each system also has good and bad days of its own.
"""

import sys

import numpy as np

from mars_model.evaluation.metrics import Outcomes, Score, macro

TRUTH, TRIALS = 60, int(sys.argv[1]) if sys.argv[1:] else 2_000
random = np.random.default_rng(0)


def two_systems(documents, language):
    owners = np.repeat(np.arange(documents), np.ceil(random.lognormal(3.7, 1, documents)).astype(int))
    difficulty, luck = random.normal(0, 0.07, documents), random.random(len(owners))
    for name in "ab":
        skill = TRUTH / 100 + difficulty + random.normal(0, 0.04, documents)
        own_luck = np.where(random.random(len(owners)) < 0.5, luck, random.random(len(owners)))
        yield Score(
            name, language, 2, 100, (Outcomes(np.outer(own_luck < skill[owners], [100] * 3), owners, language),)
        )


print("documents, languages: 95% intervals that hold the truth, p-values under 0.05")
for documents in (3, 5, 10, 30):
    for languages in (1, 5):
        covered = rejected = 0
        for _ in range(TRIALS):
            first, second = map(
                macro, zip(*(two_systems(documents, str(one)) for one in range(languages)), strict=True)
            )
            low, high = first.interval()
            covered += low <= TRUTH <= high
            rejected += (first - second).p_value() < 0.05
        print(f"{documents:2}, {languages}: {covered / TRIALS:.1%}, {rejected / TRIALS:.1%}")
