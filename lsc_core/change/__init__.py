"""Which words changed in a corpus, when, and how far that can be trusted."""
