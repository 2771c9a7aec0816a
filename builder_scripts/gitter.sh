#!/bin/sh
# The Gitter benchmark of docs/results.md, under each protocol. ROOMS holds one .tsv file for each room.
set -eu
rooms=${1:?usage: gitter.sh ROOMS}
for protocol in paper hard speaker; do
  mars-corpus build "$rooms" --out "gitter-$protocol" --protocol $protocol --split-at 2016-06-15 2016-08-01 \
    --columns time=3,speaker=5,text=7,channel=2 --source "$(dirname "$0")/gitter.toml" \
    --title "M-ARS: freeCodeCamp's Gitter rooms" --license bsd-3-clause \
    --credit "[freeCodeCamp's Gitter history](https://github.com/freeCodeCamp/gitter-history)."
done
