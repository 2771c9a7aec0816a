#!/bin/sh
# The Ubuntu benchmark of docs/results.md, under each protocol.
# LOGS holds 1-24 January 2013 as 2013/01/DD/#channel.txt.
set -eu
logs=${1:?usage: ubuntu_2013_01.sh LOGS}
for protocol in paper hard speaker; do
  mars-corpus build "$logs" --out "m-ars-$protocol" --protocol $protocol --split-at 2013-01-17 2013-01-20 \
    --title "M-ARS: Ubuntu IRC, January 2013" --license public-domain \
    --credit "[irclogs.ubuntu.com](https://irclogs.ubuntu.com/), as kept in github.com/prasadtalasila/IRCLogParser."
done
