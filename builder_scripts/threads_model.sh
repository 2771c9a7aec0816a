#!/bin/sh
# The threads model that the package ships. Further arguments go to the training.
# The four folders are those of default_model.sh, and the two scripts share their releases.
set -eu
usage="usage: threads_model.sh LINKS LOGS ROOMS REPLIES"
links=${1:?$usage} logs=${2:?$usage} rooms=${3:?$usage} replies=${4:?$usage}
shift 4
here=$(dirname "$0")
mars-corpus build "$logs" --out m-ars-hard-50 --protocol hard --context 50 --split-at 2013-01-17 2013-01-20
mars-corpus build "$rooms" --out gitter-hard-50 --protocol hard --context 50 --split-at 2016-06-15 2016-08-01 \
  --columns time=3,speaker=5,text=7,channel=2 --source "$here/gitter.toml"
for split in train dev; do  # each table goes beside our model-labelled links for some of its rows
  mkdir -p "labelled-replies/$split"
  cp "$replies/$split"/*.jsonl "$here/links/$split"/*.annotation.txt "labelled-replies/$split"
done
written=$here/bot-chats
train() {  # on the real chats, and on whatever else is given
  mars-model train-threads "$links/train" labelled-replies/train m-ars-hard-50 gitter-hard-50 \
    --validation "$links/dev" --validation labelled-replies/dev --validation "$written/tricky/dev" "$@"
}
train "$written/tricky/train" --from-scratch --out first-stage "$@"
# Everyday talk with a bot comes last, so that the model's habits are those of such talk. The IRC logs count twice.
python "$here/vary_chats.py" "$written/everyday/train" "$written/tricky/train" > varied.chats.txt
train "$links/train" "$written/everyday/train" varied.chats.txt --validation "$written/everyday/dev" \
  --init first-stage --max-epochs 1 --out threads-model "$@"
grep -q "^## Sources" threads-model/README.md || cat "$here/threads_sources.md" >> threads-model/README.md
echo "To ship it, copy the files of threads-model into mars_model/shipped/threads."
