"""A basis of the linear forms in Σ that vanish on a model. The proofs are in docs/mathematics/equations.md."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce
from math import gcd
from typing import Any, TypeAlias

import numpy as np
from flint import fmpz_mpoly, nmod_mat

from rdag_exact.errors.limits import TERMS, Budget
from rdag_exact.models.coloured_graph import ColouredGraph
from rdag_exact.models.directed import RDAG
from rdag_exact.models.numbered import Numbered
from rdag_exact.parametrisations.arithmetic import Entry
from rdag_exact.parametrisations.covariances import covariance_polynomials, inverse_entries
from rdag_exact.parametrisations.kinds import parametrisation_of
from rdag_exact.parametrisations.polynomials import pay

Relation: TypeAlias = dict[Entry, int]

_PRIME = 2**31 - 1
_MOST_SCREENED = 1_400


def linear_relations(model: ColouredGraph) -> list[Relation]:
    """Return, for each entry of Σ that depends on earlier ones, its relation with those that do not."""
    graph = model.numbered
    TERMS.check(2 * graph.size**2, "the linear invariants")
    entries = [(i, j) for i in range(graph.size) for j in range(i, graph.size)]
    if not model.directed:
        quotients = inverse_entries(graph)
        common = reduce(lambda x, y: x * (y / x.gcd(y)), (below for _, below in quotients.values()))
        cleared = {entry: above * (common / below) for entry, (above, below) in quotients.items()}
        return _dependencies(((entry, cleared.get(entry, 0 * common)) for entry in entries), model.dimension)
    ancestors = [0] * graph.size
    for vertex in graph.order:
        ancestors[vertex] = 1 << vertex
        for parent in graph.incoming[vertex]:
            ancestors[vertex] |= ancestors[parent]
    zeros = [{(i, j): 1} for i, j in entries if not ancestors[i] & ancestors[j]]
    if (graph.vertex_colour_count, graph.edge_colour_count) == (graph.size, len(graph.heads)):
        return zeros
    entries = [(i, j) for i, j in entries if ancestors[i] & ancestors[j]]
    if len(entries) <= _MOST_SCREENED:
        # Expanding all treks can take exponential time, and few entries take part in a relation.
        most, suspects = _screened(model, entries)
        if len(found := _relations(graph, suspects, ancestors)) == most:
            return zeros + found
    return zeros + _relations(graph, entries, ancestors)


@dataclass(frozen=True)
class _Values:
    """The values of a polynomial at many points, modulo the prime."""

    values: Any

    def __add__(self, other: _Values) -> _Values:
        return _Values((self.values + other.values) % _PRIME)

    def __mul__(self, other: _Values) -> _Values:
        return _Values(self.values * other.values % _PRIME)

    def __rmul__(self, number: int) -> _Values:
        return _Values(number * self.values % _PRIME)


def _screened(model: ColouredGraph, entries: list[Entry]) -> tuple[int, list[Entry]]:
    """Return an upper bound on the number of relations, and the entries that seem to take part in one."""
    rng = np.random.default_rng(0)
    point = list(map(_Values, rng.integers(_PRIME, size=(model.dimension, len(entries) + 2))))
    rows = parametrisation_of(model).covariance(point)
    kernel, nullity = nmod_mat(np.array([rows[i][j].values for i, j in entries]).T.tolist(), _PRIME).nullspace()
    return nullity, [entry for k, entry in enumerate(entries) if any(int(kernel[k, c]) for c in range(nullity))]


def _relations(graph: Numbered, entries: list[Entry], ancestors: list[int]) -> list[Relation]:
    if not entries:
        return []
    needed = 0
    for vertex in {vertex for entry in entries for vertex in entry}:
        needed |= ancestors[vertex]
    part = RDAG(
        {vertex: colour for vertex, colour in enumerate(graph.vertex_colour) if needed >> vertex & 1},
        {(j, i): t for j, i, t in zip(graph.tails, graph.heads, graph.edge_colour, strict=True) if needed >> i & 1},
    )
    rows, at = covariance_polynomials(part), part.position
    return _dependencies((((i, j), rows[at[i]][at[j]]) for i, j in entries), part.dimension)


def _dependencies(polynomials: Iterable[tuple[Entry, fmpz_mpoly]], variables: int) -> list[Relation]:
    """Gaussian elimination on leading terms, which keeps the polynomials inside FLINT."""
    basis: dict[tuple[Any, ...], tuple[fmpz_mpoly, Relation]] = {}
    relations, budget = [], Budget(job="the linear invariants")
    for entry, polynomial in polynomials:
        relation = {entry: 1}
        while not polynomial.is_zero() and (lead := tuple(polynomial.monomial(0))) in basis:
            other, its = basis[lead]
            pay(budget, len(polynomial) + len(other) + 100 * (len(relation) + len(its)), variables)
            keep, take = int(other.leading_coefficient()), int(polynomial.leading_coefficient())
            relation = {k: x for k in relation | its if (x := keep * relation.get(k, 0) - take * its.get(k, 0))}
            common = gcd(*relation.values()) * (1 if relation[entry] > 0 else -1)
            relation = {k: x // common for k, x in relation.items()}
            polynomial = (keep * polynomial - take * other) / common
        if polynomial.is_zero():
            relations.append(relation)
        else:
            basis[lead] = polynomial, relation
    return relations
