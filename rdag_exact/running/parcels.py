"""Send a task to other processes through any executor, with the lambdas and helpers that a notebook defined."""

import io
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import _lru_cache_wrapper, cached_property, lru_cache, partial
from types import ModuleType
from typing import Any

import cloudpickle

from rdag_exact.errors import ArgumentError

from .fingerprints import is_own_module


class UnsentError(ArgumentError):
    """A user's function that works only in the process that made it."""


class Parcel:
    """A task that is pickled once however many shards it runs, and not at all for threads."""

    def __init__(self, task: Callable[[Any], Any]) -> None:
        self.task = task

    def __call__(self, shard: Any) -> Any:
        return self.task(shard)

    @cached_property
    def content(self) -> bytes:
        """The task, pickled."""
        file = io.BytesIO()
        try:
            with _own_modules_by_value():
                _Pickler(file).dump(self.task)
        except Exception as error:
            raise _unsent(error) from error
        return file.getvalue()

    def __reduce__(self) -> tuple[Any, ...]:
        return partial, (_run, self.content)


@contextmanager
def _own_modules_by_value() -> Iterator[None]:
    """Send a user's modules as they are in memory. Imported afresh, they would lack what was set or edited since."""
    registered = cloudpickle.list_registry_pickle_by_value()
    with ExitStack() as stack:
        for name, module in list(sys.modules.items()):
            if name not in registered and _is_loose_source(name, module):
                cloudpickle.register_pickle_by_value(module)
                stack.callback(cloudpickle.unregister_pickle_by_value, module)
        yield


def _is_loose_source(name: str, module: ModuleType) -> bool:
    """Whether this is a top-level module in Python that is the user's and no installed package."""
    from importlib.metadata import distributions

    if "." in name or not is_own_module(module) or getattr(module, "__name__", None) != name:
        return False
    return (getattr(module, "__file__", None) or ".py").endswith(".py") and not any(distributions(name=name))


def _by_value(module: str) -> bool:
    return module.partition(".")[0] in cloudpickle.list_registry_pickle_by_value()


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        # cloudpickle sends a function under functools.cache by name, and fails on modules that import each other.
        if isinstance(value, _lru_cache_wrapper) and (
            _by_value(value.__module__) or "<" in value.__wrapped__.__qualname__
        ):
            return _cached, (value.__wrapped__, value.cache_parameters())
        if isinstance(value, ModuleType) and _by_value(value.__name__):
            members = {name: member for name, member in vars(value).items() if not name.startswith("__")}
            return ModuleType, (value.__name__,), members
        return super().reducer_override(value)


def _cached(function: Callable[..., Any], parameters: dict[str, Any]) -> Any:
    return lru_cache(**parameters)(function)


def check_opens(content: bytes) -> None:
    """Refuse a pickled task that this process cannot load, as when it lacks a package."""
    _opened(content)


def _run(content: bytes, shard: Any) -> Any:
    return _opened(content)(shard)


@lru_cache(maxsize=2)
def _opened(content: bytes) -> Any:
    """Keep the last tasks, so that what a user's function has cached serves its next shard."""
    try:
        return pickle.loads(content)
    except Exception as error:
        raise _unsent(error) from error


def _unsent(error: Exception) -> UnsentError:
    return UnsentError(
        f"a function cannot be sent to other processes ({type(error).__name__}: {error}); use workers=1 and no executor"
    )
