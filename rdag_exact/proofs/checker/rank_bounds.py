"""Lower and upper bounds on ρ(n), the generic rank of M′ with n samples, from a certificate's evidence.

M′ has a row for each edge colour t and a column for each child i and sample s. Its entry there is the sum of
Y[j, s] over the edges j → i of colour t. `docs/certificates/ranks.md` says why each rule is sound.
"""

from collections import Counter, defaultdict
from functools import lru_cache
from math import prod
from operator import itemgetter
from typing import Any

from rdag_exact.errors.limits import RANK_ENTRIES, rank_entries

from .finite_fields import Point
from .reading import Allowance, Model, fields, integer, positions, require, whole

# {child: {parent: edge colour}}
Children = dict[int, dict[int, int]]


def children_by_colour(model: Model) -> list[Children]:
    """Return the children of each vertex colour, with their incoming edges."""
    colours: list[Children] = [{} for _ in model.vertex_colour_names]
    for vertex, colour in enumerate(model.vertex_colours):
        colours[colour][vertex] = {}
    for parent, child, edge_colour in model.edges:
        colours[model.vertex_colours[child]][child][parent] = edge_colour
    return colours


def rows_of(children: Children) -> set[int]:
    """Return the edge colours that lead into the children."""
    return {colour for edges in children.values() for colour in edges.values()}


def _part(children: Children, chosen: Any, struck: set[int]) -> Children:
    """Return the submatrix of the chosen children without the struck rows."""
    require(all(type(child) is int and child in children for child in chosen), "a column is no vertex of the colour")
    require(len(set(chosen)) == len(chosen), "a column is named twice")
    return {i: {j: colour for j, colour in children[i].items() if colour not in struck} for i in chosen}


def lower_bound(children: Children, n: int, characteristic: int, steps: Any) -> int:
    """Add up the ranks of the diagonal blocks of a block triangular submatrix."""
    total, used, unused = 0, set[int](), dict(children)
    for step in steps:
        part = _part(unused, [step] if type(step) is int else step["columns"], used)
        rows = rows_of(part)
        # The block of one child has independent entries, so its rank is as large as its shape allows.
        total += min(len(rows), n) if type(step) is int else _rank_at(part, n, characteristic, step)
        used |= rows
        for child in part:
            del unused[child]
    return total


def _rank_at(part: Children, n: int, characteristic: int, step: Any) -> int:
    """Return the rank at the step's point, which is at most the generic rank."""
    _, record, pivots = fields({"pivots": None} | step, "columns", "point", "pivots")
    point, place = Point(record, n, characteristic), {colour: k for k, colour in enumerate(sorted(rows_of(part)))}
    edges = [(place[colour], k * n, j) for k, column in enumerate(part.values()) for j, colour in column.items()]
    if pivots is None and point.prime == 2:
        return point.rank_modulo_2(len(place), n * len(part), edges)
    cost = rank_entries(len(edges), n, point.prime, packed=False)
    Allowance(4 * RANK_ENTRIES.most).spend(cost * (point.degree**2 if pivots is None else 32))
    samples_of = lru_cache(maxsize=1)(point.samples_of)
    by_parent = sorted(edges, key=itemgetter(2))
    terms = ((row, column + s, x) for row, column, j in by_parent for s, x in enumerate(samples_of(j)))
    return point.rank(len(place), n * len(part), terms) if pivots is None else point.sparse_rank(pivots, terms)


def upper_bound(children: Children, n: int, characteristic: int, evidence: Any) -> int:
    """Rank is subadditive: each struck row adds at most 1, and each part of the columns at most its own bound."""
    struck_rows, parts = fields(evidence, "struck", "parts")
    struck = {integer(row) for row in struck_rows}
    # Equal columns add no rank, so a column is covered once an equal one is.
    uncovered = {frozenset(edges.items()): i for i, edges in _part(children, children, struck).items() if edges}
    total = len(struck)
    for record in parts:
        part = _part(children, record["columns"], struck)
        require(all(uncovered.pop(frozenset(edges.items()), -1) >= 0 for edges in part.values()), "parts overlap")
        if "subspace" in record:
            total += _subspace_bound(part, n, characteristic, fields(record, "columns", "subspace")[1])
        elif "kernel" in record:
            total += _kernel_bound(part, n, characteristic, fields(record, "columns", "kernel")[1])
        else:
            fields(record, "columns")
            total += _counting_bound(part, n)
    return total + _counting_bound(_part(children, uncovered.values(), struck), n)


def _counting_bound(part: Children, n: int) -> int:
    return min(len(rows_of(part)), n * len(part))


def _is_zero(value: int, characteristic: int) -> bool:
    return (value % characteristic if characteristic else value) == 0


def _subspace_bound(part: Children, n: int, characteristic: int, record: Any) -> int:
    """If uᵀ M′ w = 0 with one sample, for u in U and w in W, then ρ(n) ≤ codim U + n·codim W."""
    left, right = fields(record, "left", "right")
    rows = rows_of(part)
    left_basis, right_basis = _basis(left, rows, characteristic), _basis(right, set(part), characteristic)
    left_at = defaultdict(list)  # for each row, the vectors u that are not zero there
    for number, vector in enumerate(left_basis):
        for row, x in vector.items():
            left_at[row].append((number, x))
    words = 1 + max((x.bit_length() for vector in left_basis + right_basis for x in vector.values()), default=0) // 64
    allowance = Allowance(10 * RANK_ENTRIES.most // words)
    for vector in right_basis:
        images = defaultdict[int, Counter[int]](Counter)  # for each parent j, the coefficient of Y[j] in M′w
        for i, y in vector.items():
            allowance.spend(len(part[i]))
            for j, colour in part[i].items():
                images[j][colour] += y
        for image in images.values():
            products = Counter[int]()
            for colour, y in image.items():
                allowance.spend(len(left_at[colour]) if y else 0)
                for number, x in left_at[colour] if y else ():
                    products[number] += x * y
            require(all(_is_zero(x, characteristic) for x in products.values()), "the subspaces are not orthogonal")
    return len(rows) - len(left_basis) + n * (len(part) - len(right_basis))


def _basis(vectors: Any, places: set[int], characteristic: int) -> list[dict[int, int]]:
    """Return vectors that are independent because they end at different places."""
    basis = [{integer(place): whole(entry) for place, entry in vector} for vector in vectors]
    require(all(vector and vector.keys() <= places for vector in basis), "a basis vector lies outside its part")
    ends = {max(vector) for vector in basis if not _is_zero(vector[max(vector)], characteristic)}
    require(len(ends) == len(basis), "the vectors of a basis do not end at different places")
    return basis


def _kernel_bound(part: Children, n: int, characteristic: int, record: Any) -> int:
    """Each independent vector of polynomials in the kernel lowers the bound of its side by one."""
    side, vectors, point_record = fields(record, "side", "vectors", "point")
    require(side in ("left", "right"), "a kernel's side must be left or right")
    point, allowance = Point(point_record, n, characteristic), Allowance(RANK_ENTRIES.most)
    allowance.spend(4 * n * sum(map(len, part.values())))
    # A left vector combines rows and a right one columns. Each such line lists its terms as (position, variable),
    # where sample s of vertex v has the number v·n + s.
    lines = defaultdict(list)
    for i, edges in part.items():
        for j, colour in edges.items():
            for s in range(n):
                line, position = (colour, i * n + s) if side == "left" else (i * n + s, colour)
                lines[line].append((position, j * n + s))
    parents = {j for edges in part.values() for j in edges}
    value = {j * n + s: x for j in parents for s, x in enumerate(point.samples_of(j))}
    place, evaluated = {line: k for k, line in enumerate(lines)}, []
    for k, vector in enumerate(vectors):
        image, memory = Counter[tuple[int, ...]](), Allowance(RANK_ENTRIES.most // 4)
        for line, text, variables in vector:
            coefficient, monomial = whole(text), positions(variables, 2**53)
            require(integer(line) in place and all(v in value for v in monomial), "a term is out of place")
            for limit in allowance, memory:
                limit.spend(len(lines[line]) * (1 + len(monomial) // 16 + len(text) // 256))
            for position, variable in lines[line]:
                image[position, *sorted([*monomial, variable])] += coefficient
            evaluated.append((k, place[line], prod(map(value.__getitem__, monomial), start=point.element(coefficient))))
        require(all(_is_zero(x, characteristic) for x in image.values()), "a vector is not in the kernel")
    require(point.rank(len(vectors), len(place), evaluated) == len(vectors), "the kernel vectors are not independent")
    return len(place) - len(vectors)
