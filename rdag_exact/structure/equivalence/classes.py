"""Every coloured DAG with the distributions of a given one."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from rdag_exact.display.parts import Report, Table
from rdag_exact.errors import ModelError, UndecidedError
from rdag_exact.errors.limits import Budget
from rdag_exact.models.coloured_graph import ColouredGraph
from rdag_exact.models.colouring import Colour, is_unnamed, sort_key
from rdag_exact.models.directed import RDAG
from rdag_exact.proofs.certificate import Certificate, certificate
from rdag_exact.proofs.provable import RANDOM_POINTS, Provable
from rdag_exact.structure.certificates import submodel_evidence
from rdag_exact.structure.containment.identities import Decision, decide
from rdag_exact.structure.isomorphism.canonical import canonical_form
from rdag_exact.structure.orientation import directed_form, rdag_or_rcon
from rdag_exact.structure.wording import picture

from .reversals import Reversals

# The steps, for each vertex and edge, of building one candidate and deciding whether it belongs.
_STEPS_OF_A_PROOF = 10
_MOST_EDGES_SHOWN = 8


class _Candidate(NamedTuple):
    turned: frozenset[int]
    model: RDAG
    decision: Decision


@dataclass(frozen=True, eq=False, repr=False)
class EquivalenceClass(Provable):
    """The result of `equivalent_models`. It has a length, and iterates over ``members``."""

    model: RDAG
    _candidates: tuple[_Candidate, ...]
    doubt = RANDOM_POINTS

    @cached_property
    def _belonging(self) -> list[_Candidate]:
        found = [own for own in self._candidates if not own.decision.failure]
        return sorted(found, key=lambda own: (len(own.turned), sorted(own.turned)))

    @cached_property
    def members(self) -> tuple[RDAG, ...]:
        """The model itself, then the others. Colours keep their names."""
        return (self.model, *(own.model for own in self._belonging))

    @property
    def proved(self) -> bool:  # type: ignore[override]
        """Whether each member is proved to belong. That none is missing is always proved."""
        return all(own.decision.proved for own in self._belonging)

    @property
    def reversible(self) -> tuple[Colour, ...]:
        """The edge colours that some member reverses. All other edges have one direction in the whole class."""
        return self._keys(frozenset().union(*(own.turned for own in self._belonging)))

    @cached_property
    def certificate(self) -> Certificate | None:
        """The proof for `verify` that these members belong, and no others."""
        if not self.proved:
            return None
        evidence = [
            {"reversed": sorted(turned), "proof": submodel_evidence(self.model, other, decision)}
            for turned, other, decision in self._candidates
        ]
        return certificate(
            self.model, {"equivalent_models": [[], *(sorted(own.turned) for own in self._belonging)]}, evidence
        )

    def __iter__(self) -> Iterator[RDAG]:
        return iter(self.members)

    def __len__(self) -> int:
        return len(self.members)

    def __contains__(self, model: object) -> bool:
        """Whether a coloured DAG is a member, whatever its colours are called."""
        return isinstance(model, RDAG) and _unnamed(model) in map(_unnamed, self)

    def __getitem__(self, index: int) -> RDAG:
        return self.members[index]

    def _keys(self, colours: Iterable[int]) -> tuple[Colour, ...]:
        return tuple(self.model.edge_colour_keys[t] for t in sorted(colours))

    def _reversed_names(self) -> list[list[str]]:
        names = self.model.edge_colour_names
        return [[], *([names[key] for key in self._keys(own.turned)] for own in self._belonging)]

    def _identity(self) -> tuple[Any, ...]:
        return (frozenset(map(_unnamed, self)),)

    def report(self) -> Report:
        """Describe the class as plain data."""
        if len(self) == 1:
            return self._report("No other coloured DAG has the same distributions", [picture(self.model)])
        rows = [(k, ", ".join(names) or "none") for k, names in enumerate(self._reversed_names())]
        table = Table(("member", "reversed edge colours"), rows)
        if len(self.model.edges) <= _MOST_EDGES_SHOWN:
            edges = (", ".join(f"{j} -> {i}" for j, i in member.edges) for member in self)
            table = Table((*table.header, "edges"), [(*row, own) for row, own in zip(rows, edges, strict=True)])
        return self._report(f"{len(self):,} coloured DAGs have the same distributions", [picture(self.model), table])

    def to_dict(self) -> dict[str, Any]:
        """Return the class for ``json.dumps``, with each member in the text format."""
        pairs = zip(self, self._reversed_names(), strict=True)
        members = [{"model": member.to_text(), "reversed": names} for member, names in pairs]
        return {"size": len(self), "proved": self.proved, "members": members}


def equivalent_models(model: ColouredGraph) -> EquivalenceClass:
    """List every coloured DAG on the same variables with the same distributions, the model itself included.

    Parameters
    ----------
    model : RDAG, an RCON model with an orientation, or a path diagram with an ``equivalent_rdag``

    Examples
    --------
    >>> import rdag_exact as rd
    >>> [member.edges for member in rd.equivalent_models(rd.RDAG.parse("x -> y"))]
    [(('x', 'y'),), (('y', 'x'),)]
    """
    model, budget = _as_dag(model, "equivalent_models"), Budget(job="the list of equivalent models")
    # All candidates are counted before any is built, so that a huge class is refused at once.
    return EquivalenceClass(model, tuple(_decided(model, [turned for turned in _reversals(model, budget) if turned])))


def equivalence_key(model: ColouredGraph, *, labelled: bool = True) -> Hashable:
    """Return a value that is equal for two models exactly when they have the same distributions.

    Parameters
    ----------
    model : RDAG, an RCON model with an orientation, or a path diagram with an ``equivalent_rdag``
    labelled : bool
        If false, the variables may be relabelled. That lists the class, whereas the default works at any size of it.

    Examples
    --------
    >>> import rdag_exact as rd
    >>> len({rd.equivalence_key(rd.RDAG.parse(text)) for text in ("1 -> 2 -> 3", "3 -> 2 -> 1", "1 -> 2 <- 3")})
    2
    """
    model = _as_dag(model, "equivalence_key")
    if labelled:
        candidates = _decided(model, _reversals(model, Budget(job="the key of this class")))
        first = next(own for own in candidates if not own.decision.failure)
        key, proved = _unnamed(first.model), first.decision.proved
    else:
        members = equivalent_models(model)
        key, proved = frozenset(map(canonical_form, members)), members.proved
    if not proved:
        raise UndecidedError("a member of this class rests on a random point; more_work extends the proof")
    return key


def _as_dag(model: ColouredGraph, purpose: str) -> RDAG:
    return directed_form(rdag_or_rcon(model, purpose), purpose)


def _unnamed(model: RDAG) -> Hashable:
    """Return a coloured graph without its order of listing and the names of its colours."""
    return tuple(frozenset(map(frozenset, own.values())) for own in (model.vertex_classes, model.edge_classes))


def _reversals(model: RDAG, budget: Budget) -> Iterator[frozenset[int]]:
    """Yield the candidates in an order that depends only on the labels, so all members of a class find one first."""
    reversals, classes = Reversals(model.numbered, budget), list(model.edge_classes.values())

    def first_edge(t: int) -> tuple[Any, bool]:
        return min((sorted(ends := list(map(sort_key, edge))), ends[0] > ends[1]) for edge in classes[t])

    for turned in reversals.candidates([(t, first_edge(t)[1]) for t in sorted(reversals.free, key=first_edge)]):
        budget.spend(bool(turned) * _STEPS_OF_A_PROOF * (len(model.vertices) + len(model.edges)))
        yield turned


def _decided(model: RDAG, candidates: Iterable[frozenset[int]]) -> Iterator[_Candidate]:
    """Yield the candidates without a cycle. Each has the model's dimension, so it equals the model if it holds it."""
    for turned in candidates:
        if not turned:
            yield _Candidate(turned, model, Decision("regressions", None))
            continue
        edges = {}
        for (edge, colour), t in zip(model.edge_colours.items(), model.numbered.edge_colour, strict=True):
            edges[edge[::-1] if t in turned else edge] = (
                None if is_unnamed(colour, model.edge_classes[colour]) else colour
            )
        try:
            other = RDAG(model.vertex_colours, edges)
        except ModelError:
            continue
        yield _Candidate(turned, other, decide(model, other))
