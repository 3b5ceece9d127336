"""Coloured graphs and invariant models, their text format, named examples and families."""

import lazy_loader

# Each kind of model enters itself in `coloured_graph.KINDS`, from which `parse` builds.
from . import directed, invariant, path_diagram, undirected  # noqa: F401

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
