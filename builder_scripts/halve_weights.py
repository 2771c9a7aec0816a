"""Store a run's weights in float16, so that the package stays small. They are loaded as float32 again."""

import sys
from pathlib import Path

from mars_model.runs import WEIGHTS
from mars_model.runs.tensors import read_tensors, write_tensors

path = Path(sys.argv[1], WEIGHTS)
tensors = read_tensors(path).tensors
write_tensors(path, {name: one.half() if one.is_floating_point() else one for name, one in tensors.items()})
