"""What surrounds the notebooks: their parameters, their output files, and running them."""
