"""Dated documents in, a `Corpus` of integer tokens out."""
