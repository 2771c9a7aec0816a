"""How many samples mix two languages, for docs/benchmarks.md, and a seeded draw of held-out ones for someone to read.

python -m benchmarks.mixing RELEASE...
"""

import random
import sys

import numpy as np

from mars_corpus.live import message_language
from mars_corpus.release import Release
from mars_corpus.release.schema import MIXED, SPLITS
from mars_corpus.support.console import print_table, printable
from mars_model.data.samples import load_samples

TO_READ, SHOWN_CHARACTERS = 50, 160

counts, held_out = [], []
for name in sys.argv[1:]:
    release = Release(name)
    for split in SPLITS:
        flags = {}
        for language in release.require((), split):
            samples = load_samples(release, language, split)
            flags[language] = samples.is_mixed
            if split != "train":
                held_out += [(samples, row) for row in np.flatnonzero(samples.is_mixed)]
        every = np.concatenate(list(flags.values()))
        not_english = np.concatenate([some for language, some in flags.items() if language != "en"])
        shares = (f"{some.sum():,} of {len(some):,}" for some in (every, not_english))
        counts.append([name, split, *shares, release.rows(MIXED, split)])
print_table("Samples", ["release", "split", "mixed contexts", "outside en", "config mixed"], counts)

for number, (samples, row) in enumerate(random.Random(1).sample(held_out, min(TO_READ, len(held_out))), 1):
    print(f"\n{number}. {samples.ids[row]}")
    for text in filter(None, (samples.inputs.texts[at] for at in samples.inputs.context[row])):
        print(f"  {message_language(text) or '-':5} {printable(text[:SHOWN_CHARACTERS])}")
