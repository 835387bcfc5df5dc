"""Embeddings: each turns pairs into a `Space`."""
