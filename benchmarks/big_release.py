"""Time and memory of `audit` and `report` on a release, against one of about a tenth of its size.

python -m benchmarks.big_release SMALL_RELEASE BIG_RELEASE

benchmarks.build_scale leaves two such releases in its folder, as `one` and `ten`.
"""

import sys

from benchmarks.measure import command, seconds_and_megabytes
from mars_corpus.release import Release
from mars_corpus.release.schema import SPLITS

for line in (["mars-corpus", "audit"], ["mars-model", "report", "partner", "tfidf", "random", "--dataset"]):
    times = []
    for release in map(Release, sys.argv[1:]):
        samples = sum(release.rows(language, split) for language in release.languages for split in SPLITS)
        took, memory = seconds_and_megabytes(command(*line, release.folder))
        print(f"{line[1]}, {samples:,} samples: {took:.1f} s, {memory:,.0f} MB", flush=True)
        times.append(took)
    print(f"ratio of times: {times[1] / times[0]:.1f}")
