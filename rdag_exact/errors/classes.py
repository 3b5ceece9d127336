"""The error classes. Each takes one message, which names the cause and the place."""


class RdagError(Exception):
    """The root of every error raised on purpose."""


class ArgumentError(RdagError, ValueError):
    """An argument has a type or a value that the function cannot take."""


class ModelError(RdagError, ValueError):
    """A graph, its colouring or its text does not define a model."""


class DataError(RdagError, ValueError):
    """A sample or a data file cannot be read, or does not fit the model."""


class NotApplicableError(RdagError):
    """The question has no answer for this model or sample, such as a test of models that are not nested."""


class NoEstimateError(RdagError):
    """A fit was asked for one estimate, but has none or several."""


class UndecidedError(RdagError):
    """The question has an answer, but what has been proved does not give it."""


class LimitError(RdagError):
    """The job lies past a stated limit."""


class MissingExtraError(RdagError, ImportError):
    """An optional dependency is not installed."""
