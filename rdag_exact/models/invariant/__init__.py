"""Models on blocks of variables that a group of permutations leaves unchanged."""

from .model import InvariantModel

__all__ = ["InvariantModel"]
