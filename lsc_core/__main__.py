"""`python -m lsc_core` is the `lsc` command."""

from lsc_core.cli import main

main(prog_name="lsc")
