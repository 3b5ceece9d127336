"""Call a user's function, so that a failure names the model it failed on."""

import operator
from collections.abc import Callable, Sized
from math import isfinite
from typing import Any, TypeVar

import numpy as np

from rdag_exact.display.displayed import Displayed
from rdag_exact.errors import ArgumentError, UndecidedError
from rdag_exact.errors.arguments import brief
from rdag_exact.models.coloured_graph import ColouredGraph
from rdag_exact.proofs.provable import Provable
from rdag_exact.proofs.verdict import Verdict
from rdag_exact.ranks.unknown import UnknownThreshold

T = TypeVar("T")


def checked_function(name: str, function: T) -> T:
    """Return a function, or refuse what is none."""
    if not callable(function):
        raise ArgumentError(f"{name} must be a function, not {brief(function)}")
    return function


def function_name(function: object, otherwise: str) -> str:
    """Return the name of a function for a title, or other words if it has none."""
    return str(getattr(function, "__name__", "<lambda>")).replace("<lambda>", otherwise)


def holds(claim: Callable[[Any], Any], model: ColouredGraph, what: str = "the claim") -> bool | None:
    """Return the truth of a claim about a model, or ``None`` if what is proved about the model does not decide it."""
    try:
        answer = claim(model)
        if type(answer) is bool:
            return answer
        if _is_truth_value(answer):
            return _truth(answer)
    except UndecidedError:
        return None
    except Exception as error:
        raise _failure(what, model, error) from error
    raise ArgumentError(f"{what} returned {brief(answer)} for {model!r}; it must return True or False")


def selects(where: Callable[[Any], Any], model: ColouredGraph) -> bool:
    """Return whether a predicate keeps a model. Without an answer, the range of a search would be unknown."""
    if (truth := holds(where, model, "the predicate where=")) is None:
        raise UndecidedError(f"the predicate where= is undecided on {model!r}")
    return truth


def _is_truth_value(answer: Any) -> bool:
    """Refuse the usual slips, which would settle every model alike: a missing ``return``, call or ``all``."""
    if isinstance(answer, tuple | list):
        return not (answer and isinstance(answer[0], bool | np.bool_ | Verdict))
    truth = getattr(type(answer), "__bool__", Displayed.__bool__)
    return answer is not None and (truth is not Displayed.__bool__ or isinstance(answer, Sized))


def _truth(answer: Any) -> bool:
    if isinstance(answer, Verdict) and not answer.proved:
        raise ValueError("its verdict is not proved; to accept that, return bool(verdict)")
    return bool(answer)


def column_value(name: str, column: Callable[[Any], Any], model: ColouredGraph) -> Any:
    """Return a column's value for a model, as plain data that any process, checkpoint or export keeps unchanged."""
    try:
        return _plain(column(model))
    except Exception as error:
        raise _failure(f"the column {name!r}", model, error) from error


def _plain(value: Any) -> Any:
    if value is None or type(value) in (bool, str):
        return value
    if isinstance(value, UnknownThreshold):
        return None
    if isinstance(value, Verdict):
        return _truth(value)
    if isinstance(value, tuple | list):
        return tuple(map(_plain, value))
    if isinstance(value, np.generic | np.ndarray):
        return _plain(value.tolist())
    if isinstance(value, float) and isfinite(value):
        return value
    if hasattr(value, "__index__"):
        if isinstance(value, Provable) and not value.proved:
            raise ValueError(
                "its value is not proved, and the table would not say so; to accept that, return int(value)"
            )
        # Checkpoints and exports write it in decimal, so an integer too long for that is refused here.
        return int(str(operator.index(value)))
    raise TypeError(
        f"{brief(value)} is not None, a truth value, an integer, a finite float, text or a tuple of those; "
        "convert it, with str for example"
    )


def _failure(what: str, model: ColouredGraph, error: Exception) -> ArgumentError:
    return ArgumentError(f"{what} failed on {model!r} with {type(error).__name__}: {error}")
