"""The errors that the library raises on purpose, and the limits that it states."""

from .classes import (
    ArgumentError,
    DataError,
    LimitError,
    MissingExtraError,
    ModelError,
    NoEstimateError,
    NotApplicableError,
    RdagError,
    UndecidedError,
)
from .limits import more_work

__all__ = [
    "ArgumentError",
    "DataError",
    "LimitError",
    "MissingExtraError",
    "ModelError",
    "NoEstimateError",
    "NotApplicableError",
    "RdagError",
    "UndecidedError",
    "more_work",
]
