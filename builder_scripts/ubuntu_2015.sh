#!/bin/sh
# The paper's year: about 50,000 files and 0.5 GB, or four hours at the default rate.
# Arguments go to the crawl, such as --base-url for a mirror. Run it again to resume.
set -eu
mars-corpus crawl --year 2015 --out logs "$@"
mars-corpus build logs/2015 --out m-ars
mars-corpus audit m-ars --write-card
