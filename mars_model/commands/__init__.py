"""The commands. Each imports its library when it runs, so that `--help` stays quick."""
