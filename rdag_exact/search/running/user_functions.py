"""Call a user's function, so that a failure names the model it failed on."""

from collections.abc import Callable
from typing import Any, TypeVar

from rdag_exact.errors import ArgumentError
from rdag_exact.errors.arguments import brief
from rdag_exact.models.directed import RDAG
from rdag_exact.proofs.verdict import Verdict

T = TypeVar("T")


def checked_function(name: str, function: T) -> T:
    """Return a function, or refuse what is none."""
    if not callable(function):
        raise ArgumentError(f"{name} must be a function, not {brief(function)}")
    return function


def holds(claim: Callable[[RDAG], Any], model: RDAG) -> bool:
    """Return the truth of a claim about a model."""
    try:
        answer = claim(model)
        truth = bool(answer)
    except Exception as error:
        raise _failure("the claim", model, error) from error
    if answer is None:
        # Most likely a missing return, which would make every model a counterexample.
        raise ArgumentError(f"the claim returned None for {model!r}; it must return True or False")
    return truth


def column_value(name: str, column: Callable[[RDAG], Any], model: RDAG) -> Any:
    """Return a column's value for a model, as plain data that any process, checkpoint or export keeps unchanged."""
    try:
        return _plain(column(model))
    except Exception as error:
        raise _failure(f"the column {name!r}", model, error) from error


def _plain(value: Any) -> Any:
    if value is None or type(value) in (bool, int, str):
        return value
    if isinstance(value, Verdict):
        return bool(value)
    if isinstance(value, tuple | list):
        return tuple(map(_plain, value))
    if type(value).__module__ == "numpy" and hasattr(value, "tolist"):
        return _plain(value.tolist())
    if isinstance(value, float) and value - value == 0:
        return value
    if hasattr(value, "__index__"):
        return int(value)
    raise TypeError(
        f"{brief(value)} is not None, a truth value, an integer, a finite float, text or a tuple of those; "
        "convert it, with str for example"
    )


def _failure(what: str, model: RDAG, error: Exception) -> ArgumentError:
    return ArgumentError(f"{what} failed on {model!r} with {type(error).__name__}: {error}")
