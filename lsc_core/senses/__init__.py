"""A word's senses: what they are, how common each was when, and whether that changed."""
