#!/bin/sh
# The threads model that the package ships. Run ubuntu_2013_01.sh and gitter.sh in the same folder first.
# LINKS is the folder `data` of github.com/jkkummerfeld/irc-disentanglement. Further arguments go to the training.
set -eu
links=${1:?usage: threads_model.sh LINKS}
shift
mars-model train-threads "$links/train" m-ars-paper gitter-paper --validation "$links/dev" --from-scratch \
  --out threads-model "$@"
grep -q "^## Sources" threads-model/README.md || cat "$(dirname "$0")/threads_sources.md" >> threads-model/README.md
echo "To ship it, copy the files of threads-model into mars_model/shipped/threads."
