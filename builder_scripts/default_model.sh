#!/bin/sh
# The selection model that the package ships. LOGS and ROOMS are as for ubuntu_2013_01.sh and gitter.sh.
# Further arguments go to both trainings.
set -eu
logs=${1:?usage: default_model.sh LOGS ROOMS}
rooms=${2:?usage: default_model.sh LOGS ROOMS}
shift 2
here=$(dirname "$0")
mars-corpus build "$logs" --out m-ars-hard-50 --protocol hard --context 50 --split-at 2013-01-17 2013-01-20
mars-corpus build "$rooms" --out gitter-hard-50 --protocol hard --context 50 --split-at 2016-06-15 2016-08-01 \
  --columns time=3,speaker=5,text=7,channel=2 --source "$here/gitter.toml"
mars-model train --dataset m-ars-hard-50 --out runs/context-50 "$@"
mars-model train --dataset gitter-hard-50 --init runs/context-50 --learning-rate 0.0005 --max-epochs 1 \
  --out default-model "$@"
python "$here/halve_weights.py" default-model
cat "$here/default_sources.md" >> default-model/README.md
echo "To ship it, copy the files of default-model into mars_model/shipped/selector."
