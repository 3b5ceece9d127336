"""Check a claim of `is_faithful`: that what the graph d-connects is dependent in the model, or one exception."""

from itertools import combinations
from typing import Any

from flint import nmod_mat

from .independence import bordered_matrix, reachable, read_point, read_statement, require_independent
from .reading import Allowance, Model, fields, require

_MOST_STEPS = 100_000_000

# For each vertex and each edge at it: the other end, whether the edge has an arrowhead here and there, and its colour.
_Ends = list[list[tuple[int, bool, bool, int]]]


def check(model: Model, claim: Any, evidence: Any) -> str:
    """Return what is proved, or raise `Rejected`."""
    (holds,) = fields(claim, "is_faithful")
    require(type(holds) is bool, "the answer must be true or false")
    arrows = model.kind != "RCON"
    edges = [(tail, head, False, arrows, colour) for tail, head, colour in model.edges]
    edges += [(i, j, True, True, -1 - colour) for i, j, colour in model.covariances]
    ends: _Ends = [[] for _ in model.labels]
    for i, j, at_i, at_j, colour in edges:
        ends[i].append((j, at_i, at_j, colour))
        ends[j].append((i, at_j, at_i, colour))
    if not holds:
        first, second, given = read_statement(model, fields(evidence, "first", "second", "given"))
        require(_connected(ends, first, given) & second, "the graph separates the two sets")
        require_independent(model, first, second, given)
        return "The model has an independence that is no separation in its graph."
    fields(evidence, "prime", "point")
    left, allowance = set(range(len(ends)) if arrows else ()), Allowance(_MOST_STEPS)
    while left:
        left -= (part := reachable([left.pop()], lambda i: (end[0] for end in ends[i])))
        inside = [(i, end[0], end[3]) for i in part for end in ends[i] if i < end[0]]
        if _may_have_both_signs(model, ends, part) and _has_even_cycles(inside, allowance):
            allowance.spend((len(part) ** 2 << min(len(part), 60)) + len(edges) + len(ends))
            _require_dependent(model, ends, sorted(part), read_point(model, evidence))
    return "Every independence of the model is a separation in its graph."


def _may_have_both_signs(model: Model, ends: _Ends, part: set[int]) -> bool:
    """Whether a component has a bidirected edge, or a vertex colour on a parent and on another that is a child."""
    roles: dict[int, set[tuple[int, bool]]] = {}
    for i in part:
        for _, here, there, _ in ends[i]:
            if here and there:
                return True
            roles.setdefault(model.vertex_colours[i], set()).add((i, here))
    return any(len({i for i, _ in own}) > 1 and len({head for _, head in own}) > 1 for own in roles.values())


def _has_even_cycles(edges: list[tuple[int, int, int]], allowance: Allowance) -> bool:
    """Whether some edges of a component meet each vertex, and have each colour, an even number of times."""
    vertex = {i: k for k, i in enumerate({i for edge in edges for i in edge[:2]})}
    colour = {t: k for k, t in enumerate({t for *_, t in edges}, len(vertex))}
    if len(edges) < len(vertex) or len(edges) == len(colour):
        return False
    allowance.spend(len(edges) ** 2)
    pivots: dict[int, int] = {}
    for i, j, t in edges:
        row = 1 << vertex[i] | 1 << vertex[j] | 1 << colour[t]
        while row.bit_length() in pivots:
            row ^= pivots[row.bit_length()]
        if not row:
            return True
        pivots[row.bit_length()] = row
    return False


def _connected(ends: _Ends, sources: set[int], given: set[int]) -> set[int]:
    """Return the ends of the walks on which a vertex is given exactly where it is a collider."""

    def steps(state: tuple[int, bool]) -> list[tuple[int, bool]]:
        vertex, at_head = state
        return [(other, there) for other, here, there, _ in ends[vertex] if (at_head and here) == (vertex in given)]

    return {vertex for vertex, _ in reachable(((i, False) for i in sources), steps)} - given


def _require_dependent(model: Model, ends: _Ends, part: list[int], point: list[Any]) -> None:
    """Reject unless each d-connected pair of a component has a nonzero conditional covariance at the point."""
    matrix, prime, errors = bordered_matrix(model), point[0].modulus(), [len(ends) + i for i in part]
    a, omega = (
        nmod_mat([[point[matrix[i][j]] if j in matrix[i] else 0 for j in columns] for i in errors], prime)
        for columns in (part, errors)
    )
    psi = (a.transpose() * omega.inv() * a).tolist()
    for count in range(2, len(part) + 1):
        for rest in combinations(range(len(part)), count):
            given = set(part).difference(part[k] for k in rest)
            conditional = nmod_mat([[psi[i][j] for j in rest] for i in rest], prime).inv().tolist()
            for k, row in zip(rest, conditional, strict=True):
                if zeros := {part[j] for j, x in zip(rest, row, strict=True) if j > k and not x}:
                    require(not zeros & _connected(ends, {part[k]}, given), "a connected pair is independent there")
