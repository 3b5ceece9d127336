"""Check bounds on the two thresholds of an RCON model.

A *stress* of a p × n sample X is a matrix K of the model's linear space with KX = 0. The MLE exists, and X is *good*,
exactly if no stress but 0 is positive semidefinite. The good samples form an open set, and stay good with more columns.
``weak`` is the least n with a good sample, and ``existence`` the least with almost all samples good.
"""

from collections import Counter, defaultdict
from itertools import combinations_with_replacement, pairwise, product
from operator import mul
from typing import Any

from flint import fmpq

from . import criteria, thresholds
from .rank_bounds import lower_bound
from .rcon_graphs import Graph, integer_table
from .rcon_stresses import check_faces, check_squares, persistent_rank
from .reading import Allowance, Model, fields, integer, mean_text, positions, require, samples_for_mean

_NAMES = "weak", "existence"


def check(model: Model, claim: Any, evidence: Any) -> str:
    """Return what is proved, or raise `Rejected`."""
    if "order" in evidence:
        return _check_orientation(model, claim, *fields(evidence, "order", "oriented"))
    *values, mean = fields(
        claim, *(name + end for name in _NAMES for end in ("", "_lower_bound", "_upper_bound")), "mean"
    )
    shift, size = samples_for_mean(mean), len(model.labels)
    texts = []
    for value, lower, upper in values[:3], values[3:]:
        integer(lower, 1 + shift, integer(upper, 1 + shift, size + shift))
        require(lower < upper if value is None else integer(value) == lower == upper, "a threshold is not its bounds")
        texts.append(f"from {lower} to {upper}" if value is None else value)
    weak_lower, weak_upper, lower, upper = (bound - shift for bound in values[1:3] + values[4:])
    never, sometimes, not_always, always = fields(evidence, "never", "sometimes", "not_always", "always")
    allowance = Allowance(2_000_000_000)
    if weak_lower > 1 and "regressions" in never:
        _check_regressions(Graph.of(model), fields(never, "regressions")[0], allowance)
        _is_never_good(Graph.of(model), weak_lower - 1, not_always, allowance)
    elif weak_lower > 1:
        require(_is_never_good(Graph.of(model), weak_lower - 1, never, allowance), "some samples may still be good")
    if lower > weak_lower:
        _is_never_good(Graph.of(model), lower - 1, not_always, allowance)
    if weak_upper < upper:
        _check_good(Graph.of(model), weak_upper, sometimes, allowance, almost_all=False)
    _check_good(Graph.of(model), upper, always, allowance, almost_all=True)
    return (
        f"With {mean_text(shift)}, the least n for which the MLE exists is {texts[0]} with "
        f"positive probability, and {texts[1]} with probability 1."
    )


def _check_orientation(model: Model, claim: Any, order: Any, evidence: Any) -> str:
    """Reject unless the edges, directed along the order, give the same model as an RDAG with these thresholds."""
    place = {vertex: k for k, vertex in enumerate(positions(order, len(model.labels)))}
    require(len(place) == len(order) == len(model.labels), "the order does not name each vertex once")
    edges = [(i, j, colour) if place[i] < place[j] else (j, i, colour) for i, j, colour in model.edges]
    oriented = model._replace(kind="RDAG", edges=edges, order=order)
    criteria.check(oriented, {"equals_rcon": True, "characteristic": "0"}, {"entries": []})
    proved = thresholds.check(oriented, {key: value for key, value in claim.items() if key != "weak"}, evidence)
    # Below its existence threshold, an RDAG model almost never has an MLE.
    require(integer(claim["weak"]) == claim["existence"], "the weak threshold differs from the existence threshold")
    return f"An orientation gives the same RDAG model, so the weak threshold is that of existence. {proved}"


def _check_regressions(graph: Graph, order: Any, allowance: Allowance) -> None:
    """Reject unless the vertex colours are a sequence of regressions, in which almost all samples are good or none is.

    The last colour is a regression on the others if AᵀA lies in the model's space, for the rows A of its vertices.
    """
    for colour in reversed(positions(order, len(graph.rows))):
        square: dict[tuple[int, int], Counter[tuple[int, int]]] = defaultdict(Counter)
        require(all(i == j for i, j in graph.entries[colour]), "a regression is not of a vertex colour")
        for vertex, _ in graph.entries[colour]:
            allowance.spend(40 * len(graph.rows[vertex]) ** 2)
            for (i, s), (j, t) in combinations_with_replacement(sorted(graph.rows[vertex].items()), 2):
                square[i, j][min(s, t), max(s, t)] += 1
        require(all(j in graph.rows[i] for i, j in square), "a regression has two parents that are not joined")
        for own, terms in {graph.rows[i][j]: terms for (i, j), terms in square.items()}.items():
            require(all(square[i, j] == terms for i, j in graph.entries[own] if i <= j), "a regression breaks a tie")
        graph.remove({colour})
    require(not graph.rows, "the regressions leave some vertices")


def _is_never_good(graph: Graph, n: int, evidence: Any, allowance: Allowance) -> bool:
    """Reject unless an open set of samples is not good. Return whether the evidence shows that none is."""
    if "clique" in evidence:
        clique = graph.vertices(*fields(evidence, "clique"))
        require(len(clique) == n + 1, "the clique does not have n + 1 vertices")
        graph.require_free(combinations_with_replacement(clique, 2))
        return True
    if "cycle" in evidence:
        cycle, hub = fields(evidence, "cycle", "hub")
        _check_wheel(graph, n, cycle, hub, allowance)
        return False
    if "cases" in evidence:
        _check_cases(graph, n, evidence, allowance)
        return True
    if "squares" in evidence:
        check_squares(graph, n, fields(evidence, "squares")[0], allowance)
        return True
    # A stress of rank 1 is semidefinite up to sign, and what holds of ranks on an open set holds almost everywhere.
    return persistent_rank(graph, n, evidence, allowance) == 1


def _check_wheel(graph: Graph, n: int, cycle: Any, hub: Any, allowance: Allowance) -> None:
    """Reject unless a free cycle is joined to a free clique of n − 2. Rows in the cycle's order are then not good."""
    require(len(graph.vertices(cycle + hub)) > n == len(hub) + 2, "the cycle or the hub has the wrong size")
    allowance.spend(20 * n * (n + len(cycle)))
    graph.require_free([*zip(cycle, cycle, strict=True), *pairwise(cycle + cycle[:1]), *product(hub, hub + cycle)])


def _check_cases(graph: Graph, n: int, evidence: Any, allowance: Allowance) -> None:
    """Reject unless each order that starts at ``first`` has a cycle that follows it. A case is a set of pairs i < j."""
    hub, first, cases = fields(evidence, "hub", "first", "cases")
    pending = [{(first, j) for j in graph.rows[integer(first)]}]
    for vertices in map(graph.vertices, cases):
        known = pending.pop()
        if len(vertices) == 2:
            allowance.spend(200 * len(known))
            i, j = vertices
            pending += known | {(j, i)}, known | {(i, j)}
        else:
            require(known.issuperset(pairwise(vertices)), "a cycle need not follow the order of its case")
            _check_wheel(graph, n, vertices, hub, allowance)
    require(not pending, "a case is left open")


def _check_good(graph: Graph, n: int, steps: Any, allowance: Allowance, *, almost_all: bool) -> None:
    """Reject unless the steps take the graph apart, and show that some or almost all samples are good."""
    for step in steps:
        if type(step) is int:
            colours = set(graph.rows[graph.vertices([step])[0]].values())
            require(len(colours) <= n, f"vertex {step} meets more than n colours")
            graph.remove(colours)
        elif "split" in step:
            side, inner = fields(step, "split", "steps")
            _check_good(graph.split_off(graph.vertices(side), allowance), n, inner, allowance, almost_all=almost_all)
        else:
            piece, graph = graph.renumbered(), Graph({})
            if "rank" in step:
                rank = lower_bound(piece.rows, n, 0, *fields(step, "rank"))
                require(rank == len(piece.entries), "a piece is not shown to have no stress")
            elif "faces" in step:
                check_faces(piece, n, fields(step, "faces")[0], allowance)
            else:
                require(not almost_all, "one good sample says nothing of almost all")
                _check_sample(piece, n, step, allowance)
    require(not graph.rows, "the steps leave some vertices")


def _check_sample(piece: Graph, n: int, step: Any, allowance: Allowance) -> None:
    """Reject unless D is diagonally dominant, where it averages XXᵀ − CCᵀ over each colour.

    Then CCᵀ + D is positive definite, and a stress K has tr K(CCᵀ + D) = tr KXXᵀ = 0.
    """
    sample, factor = fields(step, "sample", "factor")
    x, c = integer_table(sample, len(piece.rows), n), integer_table(factor, len(piece.rows), len(factor[0]))
    allowance.spend(4 * sum(map(len, piece.rows.values())) * (n + len(c[0])))
    margin: dict[int, fmpq] = defaultdict(fmpq)
    for entries in piece.entries.values():
        total = sum(sum(map(mul, x[i], x[j])) - sum(map(mul, c[i], c[j])) for i, j in entries)
        for i, j in entries:
            margin[i] += fmpq(total if i == j else -abs(total), len(entries))
    require(all(value > 0 for value in margin.values()), "the sample is not shown to be good")
