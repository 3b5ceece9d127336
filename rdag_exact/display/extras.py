"""The optional libraries that pictures and data frames need."""

from importlib import import_module
from typing import Any

from rdag_exact.errors import MissingExtraError


def notebook_module(name: str, purpose: str = "this picture") -> Any:
    """Import a module of the ``notebook`` extra, or say what to install."""
    try:
        return import_module(name)
    except ImportError:
        package = name.partition(".")[0]
        raise MissingExtraError(
            f"{purpose} needs {package}: install rdag_exact with the extra [notebook], or run: pip install {package}"
        ) from None
