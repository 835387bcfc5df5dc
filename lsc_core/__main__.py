"""`python -m lsc_core` is the `lsc` command."""

from lsc_core.runner.cli import main

main(prog_name="lsc")
