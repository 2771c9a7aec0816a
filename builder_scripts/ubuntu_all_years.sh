#!/bin/sh
# The whole site: over 700,000 files and about 8 GB, or two days at the default rate.
# Arguments go to the crawl, such as --base-url for a mirror. Run it again to resume, or to add new days.
set -eu
mars-corpus crawl --year all --out logs "$@"
mars-corpus build logs --out m-ars-all
mars-corpus audit m-ars-all --write-card
