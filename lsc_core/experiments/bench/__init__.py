"""The test bench: the same tests for any change model."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(__name__, ["curves", "semeval", "wug"])
