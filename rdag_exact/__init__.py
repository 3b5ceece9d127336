"""Exact, proved answers about Gaussian graphical models with symmetries.

Each package lists its public names in its own ``__init__.pyi``. A name is imported when it is first used,
so that ``import rdag_exact`` does not wait for sympy or numpy.
"""

from importlib import import_module

__version__ = "0.2.0"

_PACKAGES = (
    "algebra data errors estimation ideals inference laws models orbits parametrisations proofs ranks search "
    "selection structure"
)
_MODULES = [import_module(f".{package}", __name__) for package in _PACKAGES.split()]
_HOME = {name: module for module in _MODULES for name in module.__all__}
__all__ = sorted(_HOME)


def __getattr__(name: str) -> object:
    if name not in _HOME:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = value = getattr(_HOME[name], name)
    return value


def __dir__() -> list[str]:
    return __all__
