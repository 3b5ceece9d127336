"""Tell whether two functions are the same, across processes, so that a checkpoint serves only its own job.

Checkpoints store the digest, so the digest of a value must not change between releases.
"""

import dis
import hashlib
import os
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from importlib import import_module
from pathlib import Path
from pickle import PicklingError
from types import CodeType, FunctionType, GetSetDescriptorType, MappingProxyType, MemberDescriptorType, ModuleType
from typing import Any

from rdag_exact.errors import ArgumentError

_LIBRARIES = ("<frozen", f"{Path(__file__).parents[1]}{os.sep}", f"{sysconfig.get_path('stdlib')}{os.sep}")
# What the interpreter keeps in a class, and changes as the class is used.
_BOOKKEEPING = ("_abc_impl", "_value2member_map_")


def fingerprint(value: object) -> str:
    """Return a digest of a value. For a function it covers the code and what that refers to, not its place."""
    try:
        return _digest((value,), {})
    except (TypeError, ValueError, PicklingError, RuntimeError) as error:
        raise ArgumentError(f"a checkpoint cannot identify this job by its functions and values: {error}") from None


def _is_own_file(path: str) -> bool:
    """Whether a source file, or a notebook's cell, is the user's, and so may change at any time."""
    return not path.startswith(_LIBRARIES) and {"site-packages", "dist-packages"}.isdisjoint(path.split(os.sep))


def is_own_module(module: ModuleType | None) -> bool:
    """Whether a module is the user's. One that is nowhere to be found is taken to be."""
    space = getattr(module, "__dict__", {})
    if place := space.get("__file__") or next(iter(space.get("__path__", ())), None):
        return _is_own_file(place)
    return getattr(space.get("__spec__"), "origin", None) not in ("built-in", "frozen")


def _digest(value: Any, seen: dict[int, tuple[object, str]]) -> str:
    """``seen`` holds each object with its digest, so that no address is used twice."""
    if type(value) is int:
        return f"(int {value:x})"
    if value is None or value is ... or type(value) in (bool, str, bytes, float, complex, range):
        return f"({value!r})"
    if id(value) not in seen:
        seen[id(value)] = value, "(cycle)"
        parts = [_digest(part, seen) for part in _parts(value)]
        text = type(value).__name__ + " ".join(sorted(parts) if isinstance(value, set | frozenset) else parts)
        seen[id(value)] = value, hashlib.sha256(text.encode()).hexdigest()
    return seen[id(value)][1]


def _parts(value: Any) -> Any:
    if type(value) in (tuple, list, set, frozenset):
        return value
    if type(value) in (dict, MappingProxyType):
        return value.items()
    if isinstance(value, ModuleType):
        return [value.__name__]
    if isinstance(value, CodeType):
        arguments = value.co_varnames[: value.co_argcount + value.co_kwonlyargcount]
        # A family gets its parameters by name. A claim's one argument may be renamed.
        named = arguments if len(arguments) > 1 else ()
        return value.co_code, value.co_exceptiontable, value.co_consts, value.co_names, named
    if isinstance(value, FunctionType):
        return _function_parts(value)
    if isinstance(value, type):
        return _class_parts(value)
    if isinstance(value, staticmethod | classmethod):
        return [value.__func__]
    if isinstance(value, property | cached_property):
        return [value.fget if isinstance(value, property) else value.func]
    reduced = value.__reduce_ex__(4)
    if isinstance(reduced, str):
        # It is pickled by name, as a built-in or a cached function is.
        return reduced, getattr(value, "__wrapped__", None)
    return [list(part) if isinstance(part, Iterator) else part for part in reduced]


def _class_parts(kind: type) -> tuple[Any, ...]:
    # A class made where no module is named claims to be a built-in, but only built-ins are immutable.
    immutable = kind.__flags__ & 1 << 8
    if immutable or (kind.__module__ != "builtins" and not is_own_module(sys.modules.get(kind.__module__))):
        return (kind.__qualname__,)
    members = {
        name: member
        for name, member in vars(kind).items()
        if name not in _BOOKKEEPING
        and not isinstance(member, GetSetDescriptorType | MemberDescriptorType)
        and (not name.startswith("__") or isinstance(member, FunctionType | staticmethod | classmethod))
    }
    return kind.__qualname__, members, kind.__bases__


def _function_parts(function: FunctionType) -> tuple[Any, ...]:
    code, closure = function.__code__, [cell.cell_contents for cell in function.__closure__ or ()]
    if getattr(sys.modules["rdag_exact"], function.__name__, None) is function:
        # A public name stays, wherever its module moves.
        return "rdag_exact", function.__name__
    defaults = function.__defaults__ or (), function.__kwdefaults__ or {}
    if not _is_own_file(code.co_filename):
        # A lambda or a nested function has no name of its own.
        unnamed = (code, defaults) if "<" in function.__qualname__ else None
        return function.__module__, function.__qualname__, closure, unnamed
    names = sorted({name for inner in _codes(code) for name in inner.co_names})
    used = {name: function.__globals__[name] for name in names if name in function.__globals__}
    modules = [*used.values(), *closure, *defaults[0], *defaults[1].values(), *_imported(function)]
    return code, defaults, vars(function), closure, used, _members(modules, names)


def _members(values: list[Any], names: list[str]) -> list[tuple[str, Any]]:
    """Return what the names may reach through modules, as in `package.helpers.claim(model)` or `sys.argv`."""
    modules = list(dict.fromkeys(value for value in values if isinstance(value, ModuleType)))
    members = [("argv", sys.argv)] if sys in modules and "argv" in names else []
    for module in filter(is_own_module, modules):
        found = [(name, vars(module)[name]) for name in names if name in vars(module)]
        modules += [member for _, member in found if isinstance(member, ModuleType) and member not in modules]
        members += found
    return members


def _imported(function: FunctionType) -> Iterator[ModuleType]:
    """Yield the modules that a function imports in its body, so that it is the same job before and after a call."""
    for code in _codes(function.__code__):
        for step in dis.get_instructions(code):
            if step.opname == "IMPORT_NAME":
                # The import may be relative, or of a package that is optional.
                with suppress(ImportError, ValueError):
                    yield import_module(step.argval)


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)
