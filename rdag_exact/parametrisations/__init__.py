"""The map from a model's parameters to its matrices, in any ring, and the points of a model."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
