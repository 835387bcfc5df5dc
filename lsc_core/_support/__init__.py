"""Plumbing, which knows nothing of words: the cache, saving, threads, progress, downloads and errors."""
