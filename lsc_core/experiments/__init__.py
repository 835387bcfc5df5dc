"""The paper's experiments, for any change model. Each gives a long table of distances."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(__name__, ["paper"])
