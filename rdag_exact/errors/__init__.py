"""The errors that the library raises on purpose, and the limits that it states."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
