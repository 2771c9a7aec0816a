"""How often a run finds the answer to a question among five, when the two share no content word. Chance is 20%.

python -m benchmarks.paraphrases RUN [CASES]

The cases in paraphrases.jsonl are model-written. They are a test: never train or tune on them. Tune on those in
paraphrases-dev.jsonl, which are model-written too.
"""

import json
import sys
from collections import defaultdict
from pathlib import Path

from mars_model import Selector

run, *given = sys.argv[1:]
path = Path(given[0]) if given else Path(__file__).with_suffix(".jsonl")
selector, found = Selector.from_pretrained(run), defaultdict(list)
for case in map(json.loads, path.read_text("utf-8").splitlines()):
    prediction = selector.predict({key: case[key] for key in ("context", "speaker", "responses")})
    found[case["language"]].append(prediction["response"] == case["responses"][case["answer"]])
found["all"] = [hit for hits in found.values() for hit in hits]
for language, hits in found.items():
    print(f"{language}: {sum(hits)} of {len(hits)}, {sum(hits) / len(hits):.1%}")
