"""Every use of a word: where it is, how it was written, and a vector for it."""
