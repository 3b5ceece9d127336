"""A sample without an MLE, and the stress that shows it, from the evidence for a lower bound."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise, product
from math import prod
from random import Random
from typing import Any

from flint import fmpq, fmpq_mat, fmpz

from rdag_exact.algebra.integer_matrices import primitive
from rdag_exact.display.parts import Figure, Part, Report, Table
from rdag_exact.errors.limits import CELLS, DENSE_ROWS, TERMS
from rdag_exact.linear_forms.pattern import Evidence
from rdag_exact.models.coloured_graph import ColouredGraph
from rdag_exact.models.colouring import Colour, Label
from rdag_exact.models.directed import RDAG
from rdag_exact.models.pictures import drawing
from rdag_exact.parametrisations.kinds import pattern_of
from rdag_exact.proofs.checker.rcon_stresses import vertices_of_squares
from rdag_exact.proofs.provable import Provable

_Sample = dict[int, list[int]]
_Entries = dict[tuple[int, int], Any]


@dataclass(frozen=True, eq=False, repr=False)
class Stress(Provable):
    """A positive semidefinite K ≠ 0 with the model's zeros and equalities, and a sample X with KX = 0.

    The likelihood grows without bound along K. Both are given on ``vertices`` alone: elsewhere K is 0, and X is free.

    Attributes
    ----------
    sample : dict
        ``{vertex: its n observations}``. With an estimated mean they are centred, and a further group has one 0.
    entries : dict
        ``{(vertex, vertex): integer}`` for the entries of K that are not 0, in both triangles.
    """

    model: ColouredGraph
    sample: dict[Label, list[int]]
    entries: dict[tuple[Label, Label], int]
    proved = True

    @property
    def vertices(self) -> tuple[Label, ...]:
        """The vertices at which K has a row that is not 0."""
        return tuple(self.sample)

    @property
    def matrix(self) -> Any:
        """K on ``vertices``, as a sympy matrix."""
        import sympy

        return sympy.ImmutableMatrix(self._rows())

    def _rows(self) -> list[list[int]]:
        DENSE_ROWS.check(len(self.sample), "the matrix of a stress")
        return [[self.entries.get((i, j), 0) for j in self.sample] for i in self.sample]

    def _identity(self) -> tuple[Any, ...]:
        return self.model, self.sample, self.entries

    def to_dict(self) -> dict[str, Any]:
        """Return the sample and the entries for ``json.dumps``. An entry is text, as it can be long."""
        entries = [[str(i), str(j), str(fmpz(x))] for (i, j), x in self.entries.items()]
        return {"sample": [[str(i), row] for i, row in self.sample.items()], "entries": entries}

    def report(self) -> Report:
        """Describe the sample and the stress as plain data."""
        columns = [f"X{s + 1}" for s in range(len(self.sample[self.vertices[0]]))]
        parts: list[Part] = [Table(("vertex", *columns), [(str(i), *row) for i, row in self.sample.items()])]
        names = list(map(str, self.sample))
        if len(names) <= 12:
            parts.append(Table(("K", *names), [(name, *row) for name, row in zip(names, self._rows(), strict=True)]))
        else:
            place = {vertex: k for k, vertex in enumerate(self.sample)}
            upper = [(str(i), str(j), x) for (i, j), x in self.entries.items() if place[i] <= place[j]]
            parts.append(Table(("row", "column", "K"), upper))
        title = f"A sample X with n = {len(columns)} and no MLE: the stress K is positive semidefinite, and KX = 0"
        edges = [(i, j) for i, j in self.entries if i != j]
        return self._report(title, [*parts, Figure(lambda: drawing(self.model, self.vertices, edges))])


def support(model: ColouredGraph, n: int, evidence: Evidence) -> list[int]:
    """Return the vertices of the stress that the evidence about n samples gives."""
    if "squares" in evidence:
        return sorted(vertices_of_squares(evidence["squares"], n))
    if "stress" in evidence:
        colours = set(evidence["space"]["colours"])
        return [
            i for i, row in enumerate(pattern_of(model.numbered, symmetric=True)) if colours.intersection(row.values())
        ]
    if "cases" in evidence:  # any one of its cycles has a stress
        return list(min((case for case in evidence["cases"] if len(case) > 2), key=len))
    return list(evidence.get("clique") or evidence["cycle"])


def stress_of_evidence(model: ColouredGraph, n: int, evidence: Evidence | None, shift: int) -> Stress | None:
    """Return the stress behind the evidence about n samples, or ``None`` if there is none because n is 0."""
    if evidence is None:
        return None
    vertices = support(model, n, evidence)
    if "stress" in evidence:
        rows, values = pattern_of(model.numbered, symmetric=True), {c: fmpz(x) for c, x in evidence["stress"]}
        entries = {(i, j): values.get(colour, 0) for i in vertices for j, colour in rows[i].items()}
        return _labelled(model, dict(zip(vertices, evidence["sample"], strict=True)), entries, shift)
    if "hub" in evidence:
        # The rows (1, t) in the cycle's order: K is m times the path's Laplacian, less that of the closing edge.
        m, sample = len(vertices) - 1, {vertex: [1, t] + [0] * (n - 2) for t, vertex in enumerate(vertices)}
        edges = [(m, {i: 1, j: -1}) for i, j in pairwise(vertices)] + [(-1, {vertices[0]: 1, vertices[-1]: -1})]
        return _labelled(model, sample, _sum_of_squares(edges), shift)
    if "clique" in evidence:
        sample = {vertex: [int(k in (s, n)) for s in range(n)] for k, vertex in enumerate(vertices)}
        return _labelled(model, sample, _sum_of_squares([(1, dict.fromkeys(vertices, 1) | {vertices[-1]: -1})]), shift)
    rng, entries = Random(0), {}
    while not any(entries.values()):
        sample = {vertex: [rng.randint(-9, 9) for _ in range(n)] for vertex in vertices}
        squares = [(fmpq(weight), dict.fromkeys(vertices, 0)) for weight, _ in evidence["squares"]]
        for (_, vector), (_, terms) in zip(squares, evidence["squares"], strict=True):
            for vertex, coefficient, monomial in terms:
                vector[vertex] += int(fmpz(coefficient)) * prod(sample[v // n][v % n] for v in monomial)
        entries = _sum_of_squares(squares)
    return _labelled(model, sample, entries, shift)


def stress_of_colour(model: RDAG, colour: Colour, n: int, shift: int) -> Stress | None:
    """Return the stress of a vertex colour of an orientation whose regression fits n samples exactly."""
    if not n:
        return None
    graph, rng = model.numbered, Random(0)
    children = graph.vertex_classes[model.vertex_colour_number(colour)]
    # Every coefficient 1, and each child the sum of its parents: the residuals vanish.
    sample = {j: [rng.randint(-9, 9) for _ in range(n)] for i in children for j in graph.incoming[i]}
    for i in children:
        sample[i] = [sum(sample[j][s] for j in graph.incoming[i]) for s in range(n)]
    residuals = [(1, dict.fromkeys(graph.incoming[i], -1) | {i: 1}) for i in children]
    return _labelled(model, sample, _sum_of_squares(residuals), shift)


def _sum_of_squares(squares: list[tuple[Any, dict[int, int]]]) -> _Entries:
    entries: _Entries = defaultdict(int)
    for weight, vector in squares:
        TERMS.check(len(entries) + len(vector) ** 2, "a stress")
        for (i, x), (j, y) in product(vector.items(), repeat=2):
            entries[i, j] += weight * x * y
    return entries


def _labelled(model: ColouredGraph, sample: _Sample, entries: _Entries, shift: int) -> Stress:
    nonzero = {entry: x for entry, x in sorted(entries.items()) if x}
    integers = primitive(fmpq_mat([list(nonzero.values())]).numer_denom()[0].entries())
    CELLS.check(shift * len(sample), "the sample of a stress")
    label = model.vertices
    rows = {label[i]: sample[i] + [-sum(sample[i])] * bool(shift) + [0] * (shift - 1) for i, j in nonzero if i == j}
    return Stress(model, rows, {(label[i], label[j]): int(x) for (i, j), x in zip(nonzero, integers, strict=True)})
