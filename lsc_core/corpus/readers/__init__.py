"""One module for each format. Each gives `Document`s."""
