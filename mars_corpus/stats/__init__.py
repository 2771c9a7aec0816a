"""Looking at a release: tables, samples and a web page."""
