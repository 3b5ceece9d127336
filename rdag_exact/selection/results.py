"""`Selection` and its levels: what a search has found, with the user's names."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from math import floor, inf
from typing import Any

import sympy

from rdag_exact.algebra.numbers import as_sympy
from rdag_exact.display.displayed import Displayed
from rdag_exact.display.parts import Figure, Part, Report, Table
from rdag_exact.estimation import Fit, mle
from rdag_exact.models.directed import RDAG
from rdag_exact.models.pictures import drawing
from rdag_exact.models.undirected import RCON
from rdag_exact.proofs.provable import Doubt, Provable

from .question import Question
from .searching import Search

_COUNTED_TIES, _SHOWN_LEVELS = 100, 10


@dataclass(frozen=True, eq=False, repr=False)
class Level(Displayed):
    """The models that have one score, exactly.

    Attributes
    ----------
    complete : bool
        Whether it is proved that ``models`` has every tie, and that no level is missing before this one.
    """

    _question: Question
    _found: tuple[Any, ...]
    complete: bool

    @cached_property
    def model(self) -> RDAG | RCON:
        """The first of ``models``."""
        return next(self.models)

    @property
    def models(self) -> Iterator[RDAG | RCON]:
        """The tied models, each built when it is asked for. A complete uncoloured DAG on m vertices has m! ties."""
        return self._question.models(self._found)

    @cached_property
    def fit(self) -> Fit:
        """The `mle` of ``model``."""
        return mle(self.model, self._question.sample)

    @cached_property
    def score(self) -> sympy.Expr:
        """−2 log L plus the penalty for each parameter, exactly: ``fit.bic``, or ``fit.aic``."""
        if self._question.penalty in ("bic", "aic"):
            return getattr(self.fit, self._question.penalty)
        parameters = (self.fit.aic + 2 * self.fit.log_likelihood) / 2
        return as_sympy(self._question.problem.penalty) * parameters - 2 * self.fit.log_likelihood

    def _ties(self) -> str:
        ties = sum(1 for _ in islice(self.models, _COUNTED_TIES + 1))
        return f"over {_COUNTED_TIES}" if ties > _COUNTED_TIES else f"{ties}" if self.complete else f"at least {ties}"

    def _identity(self) -> tuple[Any, ...]:
        question = self._question
        rules = question.order, question.problem.allowed, question.problem.required, question.problem.max_parents
        return self._found, self.complete, question.space, question.penalty, rules, question.sample

    def to_dict(self) -> dict[str, Any]:
        """Return the level for ``json.dumps``, with up to 100 of its models as text."""
        models = [model.to_text() for model in islice(self.models, _COUNTED_TIES + 1)]
        return {
            "score": float(self.score),
            "complete": self.complete,
            "models": models[:_COUNTED_TIES],
            "more_models": len(models) > _COUNTED_TIES,
        }

    def report(self) -> Report:
        """Describe the level as plain data."""
        title = f"Models with {self._question.criterion} {_decimal(self.score)}: {self._ties()}"
        return Report(title, "exact", _shown(self.model))


@dataclass(frozen=True, eq=False, repr=False)
class Selection(Provable):
    """The result of `select_model`.

    Attributes
    ----------
    proved : bool
        Whether no model of the space scores better than ``model``.
    levels : tuple of Level
        The ``top`` best scores, or as many as the space has. A search that stopped early keeps those that it proved,
        or else the best that it found.
    finished : bool
        Whether the search ran to its end.
    settled : dict
        The proved `Selection`, with one level, of each smaller space that was searched on the way.
    """

    _question: Question
    proved: bool
    finished: bool
    levels: tuple[Level, ...]
    settled: Mapping[str, Selection]
    _runner_up: Level | None
    _gap: float
    doubt: Doubt

    @property
    def model(self) -> RDAG | RCON:
        """The best model, or the first of its ties. It is an `RCON` in the space ``symmetry``."""
        return self.levels[0].model

    @property
    def fit(self) -> Fit:
        """The `mle` of ``model``."""
        return self.levels[0].fit

    @property
    def score(self) -> sympy.Expr:
        """The exact score of ``model``."""
        return self.levels[0].score

    @property
    def space(self) -> str:
        """The name of the space."""
        return self._question.space

    @cached_property
    def lower_bound(self) -> sympy.Expr:
        """A number that no model of the space scores below. It is ``score`` if that is proved, and may be −∞."""
        if self.proved or self._gap == inf:
            return self.score if self.proved else -sympy.oo
        return sympy.Rational(int(1000 * self.score.evalf(60)) + floor(-1000 * self._gap) - 2, 1000)

    @cached_property
    def lead(self) -> sympy.Expr | None:
        """How much worse the second level is, or ``None`` if there is none or it is not proved."""
        return None if self._runner_up is None else self._runner_up.score - self.score

    def _identity(self) -> tuple[Any, ...]:
        return self.levels, self.proved, self.finished

    def to_dict(self) -> dict[str, Any]:
        """Return the result for ``json.dumps``. A lower bound of −∞ is ``None``."""
        return {
            "space": self.space,
            "penalty": self._question.penalty,
            "variables": list(map(str, self._question.variables)),
            "n": self._question.problem.n,
            "proved": self.proved,
            "finished": self.finished,
            "model": self.model.to_text(),
            "score": float(self.score),
            "lower_bound": None if self.lower_bound is -sympy.oo else float(self.lower_bound),
            "lead": None if self.lead is None else float(self.lead.evalf(maxn=10_000)),
            "levels": [level.to_dict() for level in self.levels],
            "settled": {name: float(found.score) for name, found in self.settled.items()},
            "notes": list(self._notes()),
        }

    def report(self) -> Report:
        """Describe the result as plain data."""
        question, criterion = self._question, self._question.criterion
        title = f"The best model{'' if self.proved else ' found'} in the space {self.space}"
        rows = [(k, _decimal(own.score), own.model.dimension, own._ties()) for k, own in enumerate(self.levels, 1)]
        parts = [*_shown(self.model), Table(("level", criterion, "colours", "tied models"), rows), *self._notes()]
        parts += [f"Level {k}:\n{own.model.to_text()}" for k, own in enumerate(self.levels[1:_SHOWN_LEVELS], 2)]
        if self.settled and not self.proved:
            settled = [(name, _decimal(found.score)) for name, found in self.settled.items()]
            parts.append(Table(("space", f"best {criterion}"), settled, "Smaller spaces that were settled"))
        return self._report(f"{title}, for n = {question.problem.n:,}, has {criterion} {_decimal(self.score)}", parts)

    def _notes(self) -> Iterator[str]:
        question, problem = self._question, self._question.problem
        if self.lead is not None:
            lead = float(self.lead.evalf(maxn=10_000))
            ending = ", which is no evidence between them" if lead < 1 else ""
            yield f"It leads the next level by {lead:.3g}{ending}."
        if not self.proved:
            bound = "No finite lower bound is proved" if self._gap == inf else "No model scores below {}"
            yield bound.format(_decimal(self.lower_bound)) + "; try a smaller space, an order, or a larger budget."
        elif not self.finished:
            yield "The search stopped before it had proved the levels that follow."
        if problem.is_restricted:
            yield "Only DAGs that obey the given restrictions on edges were searched."
        if question.singular:
            yield "The data are singular. Models without an MLE are left out, and nearly exact fits tend to win."
        if dropped := question.sample.n - problem.n:
            yield f"Incomplete observations, {dropped:,} of {question.sample.n:,}, are left out for all models."
        if self.space != "uncoloured":
            yield "Shared parameters depend on the units of the variables, which were not standardised."


def selection_of(question: Question, search: Search, interrupted: bool = False) -> Selection:
    """Return what a search has found. It must have found a model."""
    proved = search.proved_levels
    found = [Level(question, tuple(sorted(tie.models)), k < proved) for k, tie in enumerate(search.finalists.levels)]
    settled = {
        name: selection_of(replace(question, space=name, top=1, problem=own.problem), own)
        for name, own in search.smaller.items()
        if own.proved_levels
    }
    doubt = Doubt("the search was interrupted" if interrupted else "the space is too large for the budget")
    levels, runner_up = found[: max(min(proved, question.top), 1)], found[1] if proved > 1 else None
    gap = search.finalists.best - search.bound + search.problem.margin
    return Selection(question, proved > 0, search.finished, tuple(levels), settled, runner_up, gap, doubt)


def _decimal(score: sympy.Expr) -> str:
    return f"{float(score):.4f}"


def _shown(model: RDAG | RCON) -> list[Part]:
    return [Figure(lambda: drawing(model)), model.to_text()]
