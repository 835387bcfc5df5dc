"""What turns uses into vectors."""

from typing import Protocol

import numpy as np

from lsc_core.uses.index import Uses


class Encoder(Protocol):
    """Anything that gives each use of a word a vector. It must not look at the dates."""

    def encode(self, uses: Uses) -> np.ndarray:
        """A float32 row for each use, at unit length; zero where nothing can be said."""
