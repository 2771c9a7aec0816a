#!/bin/sh
# The selection model that the package ships. Further arguments go to the training.
# LOGS, ROOMS and REPLIES hold the logs of the benchmarks ubuntu-2013-01, gitter and chat-today, and no others (see
# docs/benchmarks.md). Their releases below have those benchmarks' splits, with longer contexts.
# LINKS is the folder `data` of github.com/jkkummerfeld/irc-disentanglement, for its logs of other years.
set -eu
usage="usage: default_model.sh LINKS LOGS ROOMS REPLIES"
links=${1:?$usage} logs=${2:?$usage} rooms=${3:?$usage} replies=${4:?$usage}
shift 4
here=$(dirname "$0")
mars-corpus build "$logs" --out m-ars-hard-50 --protocol hard --context 50 --split-at 2013-01-17 2013-01-20
mars-corpus build "$rooms" --out gitter-hard-50 --protocol hard --context 50 --split-at 2016-06-15 2016-08-01 \
  --columns time=3,speaker=5,text=7,channel=2 --source "$here/gitter.toml"
mars-corpus build "$replies" --out replies-hard-50 --protocol hard --context 50
mkdir -p other-years  # without the times that a benchmark covers
find "$links/train/" -name '*.raw.txt' ! -name '2013-01*' ! -name '2015*' -exec cp {} other-years \;
mars-corpus build other-years --out years-hard-50 --protocol hard --context 50
train() {
  mars-model train --dataset m-ars-hard-50 --dataset gitter-hard-50 --dataset replies-hard-50 \
    --unaddressed 12000 --validation-samples 1000 "$@"
}
train --max-epochs 4 --weight-decay 0.07 --out first-run "$@"
train --init first-run --max-epochs 2 --learning-rate 0.002 --weight-decay 0.07 --seed 1 --out second-run "$@"
train --init second-run --max-epochs 4 --learning-rate 0.0015 --weight-decay 0.1 --seed 2 --out third-run "$@"
python "$here/average_runs.py" second-run third-run
train --dataset years-hard-50 --init third-run --max-epochs 5 --learning-rate 0.0018 --weight-decay 0.1 --seed 3 \
  --out fourth-run "$@"
train --dataset years-hard-50 --init fourth-run --max-epochs 1 --max-steps 3600 --learning-rate 0.0008 \
  --weight-decay 0.1 --seed 4 --out default-model "$@"
python "$here/average_runs.py" fourth-run default-model
cat "$here/default_sources.md" >> default-model/README.md
echo "To ship it, copy the files of default-model into mars_model/shipped/selector."
