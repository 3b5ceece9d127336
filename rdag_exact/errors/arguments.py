"""Checks that public functions apply to their arguments."""

import reprlib
from collections.abc import Collection
from numbers import Integral
from typing import Any, TypeVar

from .classes import ArgumentError

T = TypeVar("T")


class _Brief(reprlib.Repr):
    def repr_instance(self, x: Any, level: int) -> str:
        # A result prints as a table, and a scrap of that says nothing.
        return f"an object of type {type(x).__name__}" if hasattr(x, "report") else super().repr_instance(x, level)


_BRIEF = _Brief()
_BRIEF.maxstring = _BRIEF.maxother = 80


def brief(value: object) -> str:
    """Return ``repr(value)``, shortened to fit in a message."""
    if isinstance(value, int) and value.bit_length() > 256:
        return f"a number of about {round(value.bit_length() * 0.30103):,} digits"
    return _BRIEF.repr(value)


def whole_number(name: str, value: Any, least: int = 0) -> int:
    """Return ``value`` as an ``int``, or refuse it if it is no integer from ``least`` on."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise ArgumentError(f"{name} must be an integer of at least {least}, not {brief(value)}")
    return int(value)


def one_of(name: str, value: T, options: Collection[str]) -> T:
    """Return ``value``, or refuse it if it is not among the options."""
    if not isinstance(value, str) or value not in options:
        raise ArgumentError(f"{name} must be {' or '.join(map(repr, options))}, not {brief(value)}")
    return value


def instance(name: str, value: object, kind: type[T]) -> T:
    """Return ``value``, or refuse it if it is of another class."""
    if not isinstance(value, kind):
        found = type(value).__name__
        prefix = f"{type(value).__module__}." if found == kind.__name__ else ""
        wanted = "a model, such as an RDAG" if kind.__name__ == "ColouredGraph" else f"of type {kind.__name__}"
        raise ArgumentError(f"{name} must be {wanted}, not {prefix}{found}")
    return value
