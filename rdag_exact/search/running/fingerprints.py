"""Tell whether two functions are the same, across processes, so that a checkpoint serves only its own job."""

import hashlib
import sysconfig
from collections.abc import Iterator
from pathlib import Path
from pickle import PicklingError
from types import CodeType, FunctionType, ModuleType
from typing import Any

from rdag_exact.errors import ArgumentError

_INSTALLED = (str(Path(__file__).parents[2]), *(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")))


def fingerprint(value: object) -> str:
    """Return a digest of a value. For a function it covers the code and what that refers to, not its place."""
    try:
        return _digest((value,), {})
    except (TypeError, ValueError, PicklingError, RecursionError) as error:
        raise ArgumentError(f"a checkpoint cannot identify this job by its functions and values: {error}") from None


def _digest(value: Any, seen: dict[int, tuple[object, str]]) -> str:
    """``seen`` holds each object with its digest, so that no address is used twice."""
    if isinstance(value, int):
        return f"({type(value).__name__} {value:x})"
    if value is None or value is ... or isinstance(value, str | bytes | float | complex | range):
        return f"({value!r})"
    if id(value) not in seen:
        seen[id(value)] = value, "(cycle)"
        parts = [_digest(part, seen) for part in _parts(value)]
        text = type(value).__name__ + " ".join(sorted(parts) if isinstance(value, set | frozenset) else parts)
        seen[id(value)] = value, hashlib.sha256(text.encode()).hexdigest()
    return seen[id(value)][1]


def _parts(value: Any) -> Any:
    if isinstance(value, tuple | list | set | frozenset):
        return value
    if isinstance(value, dict):
        return value.items()
    if isinstance(value, ModuleType):
        return [value.__name__]
    if isinstance(value, CodeType):
        return value.co_code, value.co_consts, value.co_names
    if isinstance(value, FunctionType):
        return _function_parts(value)
    if isinstance(value, type):
        methods = [member for member in vars(value).values() if isinstance(member, FunctionType)]
        constants = {name: member for name, member in vars(value).items() if _is_constant(name, member)}
        return value.__qualname__, *((methods, constants, value.__bases__) if any(map(_is_users, methods)) else ())
    if hasattr(value, "__wrapped__"):
        return [value.__wrapped__]
    reduced = value.__reduce_ex__(4)
    return [reduced] if isinstance(reduced, str) else [list(p) if isinstance(p, Iterator) else p for p in reduced]


def _is_constant(name: str, member: object) -> bool:
    return not name.startswith("_") and isinstance(member, int | float | str | tuple | list | dict | set | frozenset)


def _is_users(function: FunctionType) -> bool:
    return not function.__code__.co_filename.startswith((*_INSTALLED, "<frozen"))


def _function_parts(function: FunctionType) -> tuple[Any, ...]:
    closure = [cell.cell_contents for cell in function.__closure__ or ()]
    if not _is_users(function):
        name = function.__module__, function.__qualname__
        return name, closure, function.__code__ if function.__name__ == "<lambda>" else None
    names = sorted(set(_names(function.__code__)))
    used = {name: function.__globals__[name] for name in names if name in function.__globals__}
    # A helper may be reached through a module of the user's own, as in `helpers.claim(model)`.
    modules = [value for value in [*used.values(), *closure] if isinstance(value, ModuleType)]
    own = [vars(m) for m in modules if not (getattr(m, "__file__", None) or _INSTALLED[0]).startswith(_INSTALLED)]
    members = [space[name] for space in own for name in names if name in space]
    return function.__code__, function.__defaults__, function.__kwdefaults__, closure, used, members


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)
