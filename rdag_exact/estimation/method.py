"""What a way of fitting tells a `Fit`: its points, what is proved of them, and the evidence."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

import sympy

from rdag_exact.data.moments import Moments
from rdag_exact.data.sample import Sample
from rdag_exact.display.parts import Part
from rdag_exact.models.coloured_graph import ColouredGraph
from rdag_exact.proofs.certificate import Certificate
from rdag_exact.proofs.provable import Doubt

from .solution import Likelihood, Solution


class Method(ABC):
    """What one way of fitting found for a model and a sample. It must pickle, so it keeps no FLINT matrix."""

    # Why the global maxima are not proved, where they are not.
    doubt = Doubt("a local maximum")
    # Where no MLE exists, whether that is because the supremum is not attained.
    is_bounded = False

    def __init__(self, model: ColouredGraph, sample: Sample, moments: Moments) -> None:
        self.model, self.sample = model, sample
        self.is_rational, self.is_complex = moments.ring is None, moments.is_complex
        self.likelihood = Likelihood(moments.n, len(model.vertices) * moments.estimated_means)

    @property
    def moments(self) -> Moments:
        """The sums of products of the model's variables, which the sample remembers."""
        return self.sample.moments(self.model.vertices)

    @property
    @abstractmethod
    def exists(self) -> bool:
        """Whether an MLE exists. Raises `UndecidedError` where that is not known."""

    @property
    def proved(self) -> bool:
        """Whether the global maxima are known. If not, the first of ``points`` is the best that was found."""
        return True

    @property
    def failure(self) -> str | None:
        """Why not even a local maximum is known, although the MLE exists. Then ``points`` raises."""
        return None

    @property
    def free_symbols(self) -> tuple[sympy.Symbol, ...]:
        """The parameters that the data do not identify."""
        return ()

    @abstractmethod
    def points(self, *, only_maxima: bool) -> Iterator[Solution]:
        """Yield the global maxima, or all real critical points, where an MLE exists."""

    def count(self, *, only_maxima: bool) -> int:
        """Count ``points`` without listing them."""
        return 1

    def certificate(self) -> Certificate | None:
        """Return the proof for `verify`, if there is one."""
        return None

    def no_mle_text(self) -> str:
        """Say why there is no MLE."""
        return "The likelihood is unbounded."

    def notes(self) -> list[Part]:
        """Return what the report says after the estimates, or after the reason that there are none."""
        return []
