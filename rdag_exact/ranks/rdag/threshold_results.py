"""What `thresholds` returns, for a model and for each of its vertex colours."""

from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from typing import Any

from rdag_exact.display.parts import Figure, Part, Plot, Report, Series, Table
from rdag_exact.linear_forms.fullness import Boundary
from rdag_exact.linear_forms.pattern import Evidence
from rdag_exact.linear_forms.reduction import Reduction
from rdag_exact.models.colouring import Colour
from rdag_exact.models.directed import RDAG, clash_text
from rdag_exact.proofs.certificate import Certificate, certificate

from ..options import RankResult, pattern_of
from ..result import Thresholds
from ..unknown import Threshold, between, bounds_of, known, threshold_record
from .bounds import Bounds, colour_bounds, largest
from .colour_proofs import DEFERRED, ColourProof, colour_proof

# The bounds and the plot need exact ranks, which cost more than the thresholds. Only small models show them unasked.
_MOST_EDGES_WITH_DETAILS = 500
_BUDGET_FOR_DETAILS = 200_000
_MOST_POINTS_PLOTTED = 25
_EXISTENCE, _UNIQUENESS = attrgetter("existence"), attrgetter("uniqueness")


@dataclass(frozen=True, eq=False, repr=False)
class ColourThresholds(RankResult):
    """The thresholds of one vertex colour, which has ``alpha`` vertices and ``beta`` incoming edge colours."""

    colour: Colour
    alpha: int
    beta: int
    existence: int
    uniqueness: Threshold
    proved: bool
    _whole: "RDAGThresholds"
    _number: int

    @cached_property
    def r(self) -> int:
        """The generic rank of M′ with one sample. ``bounds.proved`` says whether it is proved."""
        return self._rank(1, self._whole._options.budget)[0]

    @cached_property
    def bounds(self) -> Bounds:
        """The bounds of Propositions 5.9 and 5.10."""
        return self._bounds(*self._rank(1, self._whole._options.budget))

    def _rank(self, samples: int, budget: int) -> tuple[int, bool]:
        """Return ρ(n), and whether it is proved."""
        if self.alpha == 1 or self.beta == 0:
            return min(self.beta, samples), True
        graph = self._whole.model.numbered
        pattern = pattern_of(graph, graph.vertex_classes[self._number])
        reduction = Reduction(pattern, samples, self._whole.characteristic)
        reduction.settle(budget)
        return reduction.lower, reduction.lower == reduction.upper

    def _bounds(self, r: int, proved: bool) -> Bounds:
        compatible = self._whole.model.numbered.clash is None
        return colour_bounds(self.alpha, self.beta, r, shift=self._whole._shift, compatible=compatible, proved=proved)

    def report(self) -> Report:
        """Describe the colour's thresholds as plain data."""
        parts: list[Part] = [self._whole._table([self]), Figure(self._plot)]
        return self._report(f"Thresholds of colour {self._name}, {self._whole._setting}", parts)

    def to_dict(self) -> dict[str, Any]:
        """Return the colour's thresholds for ``json.dumps``."""
        thresholds = threshold_record(existence=self.existence, uniqueness=self.uniqueness)
        return {"colour": self._name, "alpha": self.alpha, "beta": self.beta, **thresholds, "proved": self.proved}

    def _identity(self) -> tuple[Any, ...]:
        return self._whole, self._number

    @property
    def _name(self) -> str:
        return self._whole.model.vertex_colour_names[self.colour]

    def _row(self, *, details: bool) -> list[Any]:
        row = [self._name, self.alpha, self.beta, self.existence, known(self.uniqueness) or str(self.uniqueness)]
        if not details:
            return row
        r, proved = self._rank(1, _BUDGET_FOR_DETAILS)
        bounds = self._bounds(r, proved)
        pairs = bounds.existence, bounds.sharper_uniqueness or ()
        ranges = [" to ".join(map(str, dict.fromkeys(pair))) for pair in pairs]
        return [*row, r if proved else f"{r} (not proved)", *ranges]

    def _plot(self) -> Plot | None:
        if not self._whole._shows_details or self.beta == 0:
            return None
        shift = self._whole._shift
        last = (known(self.uniqueness) or self.existence) - shift + 1
        samples = sorted({*range(0, last, -(-last // _MOST_POINTS_PLOTTED)), last - 1, last})
        ranks = [self._rank(n, _BUDGET_FOR_DETAILS) if n else (0, True) for n in samples]
        name = f"rank of M′ for {self._name}" + ("" if all(proved for _, proved in ranks) else " (not proved)")
        full = min(last, (self.beta + 1) / self.alpha)
        series = [
            Series(name, [n + shift for n in samples], [rank for rank, _ in ranks], "points"),
            Series("its columns", [shift, full + shift], [0, self.alpha * full], "dashed"),
            Series("its rows, β", [shift, last + shift], [self.beta, self.beta], "dashed"),
        ]
        marks = {self.existence: "existence"}
        if uniqueness := known(self.uniqueness):
            marks[uniqueness] = "both thresholds" if uniqueness == self.existence else "uniqueness"
        return Plot("samples n", "rank", series, [(mark, n) for n, mark in marks.items()])


@dataclass(frozen=True, eq=False, repr=False)
class RDAGThresholds(Thresholds):
    """The thresholds of an RDAG model. For an RCON model with an orientation, ``model`` is that orientation."""

    model: RDAG
    _colours: tuple[ColourProof, ...]
    _stacked: Boundary | None

    _NAMES = "existence", "uniqueness"

    @property
    def existence(self) -> int:
        """The least number of samples with which an MLE exists almost surely."""
        existence: int = max(map(_EXISTENCE, self._colours))
        return existence + self._shift

    @cached_property
    def uniqueness(self) -> Threshold:
        """The least from which on it is almost surely unique. It is at most that of the DAG without colours."""
        if not self._stacked:
            return self.uniqueness_lower_bound
        return between(self.uniqueness_lower_bound, self._linked[0] + self._shift if self._linked else self.uncoloured)

    @cached_property
    def _linked(self) -> tuple[int, list[Evidence]] | None:
        """The upper bound for linked colours. Its proof compares real likelihoods, so it needs characteristic 0."""
        if not self._stacked or self.characteristic:
            return None
        from .linked.upper_bound import uniqueness_upper_bound

        return uniqueness_upper_bound(self.model.numbered, self._stacked.samples, self._options.budget)

    @property
    def uniqueness_lower_bound(self) -> int:
        """The least n from ``existence`` on at which the stacked matrix M′ of all colours has independent rows."""
        bound = self._stacked.samples if self._stacked else max(map(_UNIQUENESS, self._colours))
        return bound + self._shift

    @cached_property
    def by_colour(self) -> dict[Colour, ColourThresholds]:
        """The thresholds of each vertex colour."""
        shift, most = self._shift, bounds_of(self.uniqueness)[1]
        graph, result = self.model.numbered, {}
        linked = {s for group in graph.linked_groups for s in group}
        for number, key in enumerate(self.model.vertex_colour_keys):
            alpha, beta, e, u, proved, _ = self._colours[number]
            if not u and number not in linked:
                own = colour_proof(graph, graph.vertex_classes[number], self._options, unlinked=True)
                u = own.uniqueness if own.proved else None
            uniqueness = u + shift if u else between(e + shift, most)
            result[key] = ColourThresholds(key, alpha, beta, e + shift, uniqueness, proved, self, number)
        return result

    @property
    def existence_colour(self) -> Colour:
        """The first vertex colour whose existence threshold is the model's."""
        return max(self.by_colour.values(), key=_EXISTENCE).colour

    @property
    def uniqueness_colour(self) -> Colour | None:
        """The first vertex colour whose uniqueness threshold is the model's, for a compatible colouring."""
        return None if self._stacked else max(self.by_colour.values(), key=_UNIQUENESS).colour

    @cached_property
    def bounds(self) -> Bounds:
        """The bounds of Theorem 5.3."""
        return largest([colour.bounds for colour in self.by_colour.values()])

    @property
    def uncoloured(self) -> int:
        """The threshold of the DAG without colours: one more than the most parents of a vertex."""
        return max(map(len, self.model.numbered.incoming)) + 1 + self._shift

    @cached_property
    def certificate(self) -> Certificate | None:
        """The proof as a JSON-ready dict, for `verify`."""
        if not self.proved:
            return None
        shift = self._shift
        claim: dict[str, Any] = {
            "existence": self.existence,
            "uniqueness": known(self.uniqueness),
            "uniqueness_lower_bound": self.uniqueness_lower_bound,
            "by_colour": [[c.existence + shift, c.uniqueness and c.uniqueness + shift] for c in self._colours],
            "mean": self._mean_claim,
            "characteristic": str(self.characteristic),
        }
        stacked = self._stacked and self._stacked.evidence
        evidence: Evidence = {"by_colour": self._colour_evidence(), "stacked": stacked}
        if self._linked:
            claim["uniqueness_upper_bound"], evidence["linked"] = self._linked[0] + shift, self._linked[1]
        return certificate(self.model, claim, evidence)

    def report(self) -> Report:
        """Describe the thresholds as plain data."""
        title = f"Thresholds: existence {self.existence}, uniqueness {self.uniqueness}"
        sentences = [f"Samples needed {self._setting}. Without colours, the DAG needs {self.uncoloured}."]
        if self._stacked:
            sentences.append(f"The colouring is not compatible: {clash_text(self.model)}.")
        # The colours that decide come first, so that they survive when a long table is cut.
        colours = sorted(self.by_colour.values(), key=lambda c: (-bounds_of(c.uniqueness)[0], -c.existence))
        source = "are Propositions 5.9 and 5.10" if self._shows_details else "of a model this large are left to .bounds"
        parts: list[Part] = [*sentences, self._table(colours), f"The bounds {source}.", Figure(colours[0]._plot)]
        return self._report(title, parts)

    def to_dict(self) -> dict[str, Any]:
        """Return the thresholds for ``json.dumps``, with those of each colour."""
        colours = [colour.to_dict() for colour in self.by_colour.values()]
        return super().to_dict() | {"uncoloured": self.uncoloured, "by_colour": colours}

    def _colour_evidence(self) -> list[Evidence | None]:
        graph = self.model.numbered
        return [
            (colour_proof(graph, children, self._options) if colour.evidence == DEFERRED else colour).evidence
            for colour, children in zip(self._colours, graph.vertex_classes, strict=True)
        ]

    @property
    def _shows_details(self) -> bool:
        return len(self.model.edges) <= _MOST_EDGES_WITH_DETAILS

    def _table(self, colours: list[ColourThresholds]) -> Table:
        header = ["colour", "α", "β", "existence", "uniqueness"]
        header += ["r", "existence bounds", "uniqueness bounds"] if self._shows_details else []
        return Table(header, [colour._row(details=self._shows_details) for colour in colours])
