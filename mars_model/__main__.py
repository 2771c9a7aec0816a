"""For `torchrun -m mars_model train ...`."""

from mars_model.cli import main

main(prog_name="mars-model")
