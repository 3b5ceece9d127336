"""Tell a user's own code, which may change from one minute to the next, from libraries."""

import os
import sysconfig
from pathlib import Path
from types import ModuleType

_LIBRARIES = ("<frozen", f"{Path(__file__).parents[1]}{os.sep}", f"{sysconfig.get_path('stdlib')}{os.sep}")


def is_own_file(path: str) -> bool:
    """Whether a source file, or a notebook's cell, is the user's."""
    return not path.startswith(_LIBRARIES) and {"site-packages", "dist-packages"}.isdisjoint(path.split(os.sep))


def is_own_module(module: ModuleType | None) -> bool:
    """Whether a module is the user's. One that is nowhere to be found is taken to be."""
    space = getattr(module, "__dict__", {})
    if place := space.get("__file__") or next(iter(space.get("__path__", ())), None):
        return is_own_file(place)
    return getattr(space.get("__spec__"), "origin", None) not in ("built-in", "frozen")
