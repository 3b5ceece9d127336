"""Exact, proved answers about Gaussian graphical models with symmetries.

Each package lists its public names in its own ``__init__.pyi``. A name is imported when it is first used,
so that ``import rdag_exact`` does not wait for sympy or numpy.
"""

from typing import TYPE_CHECKING

from . import (
    algebra,
    data,
    errors,
    estimation,
    ideals,
    inference,
    models,
    orbits,
    parametrisations,
    proofs,
    ranks,
    search,
    structure,
)

__version__ = "0.2.0"

if TYPE_CHECKING:
    from .algebra import *
    from .data import *
    from .errors import *
    from .estimation import *
    from .ideals import *
    from .inference import *
    from .models import *
    from .orbits import *
    from .parametrisations import *
    from .proofs import *
    from .ranks import *
    from .search import *
    from .structure import *
else:
    _PACKAGES = (
        algebra,
        data,
        errors,
        estimation,
        ideals,
        inference,
        models,
        orbits,
        parametrisations,
        proofs,
        ranks,
        search,
        structure,
    )
    _HOME = {name: package for package in _PACKAGES for name in package.__all__}
    __all__ = sorted(_HOME)

    def __getattr__(name: str) -> object:
        if name not in _HOME:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = value = getattr(_HOME[name], name)
        return value

    def __dir__() -> list[str]:
        return list(__all__)
