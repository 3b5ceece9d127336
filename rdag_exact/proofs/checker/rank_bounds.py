"""Lower and upper bounds on ρ(n), the generic rank of M′ with n samples, from a certificate's evidence.

M′ has a row for each edge colour t and a column for each child i and sample s. Its entry there is the sum of
Y[j, s] over the edges j → i of colour t. `docs/certificates/ranks.md` says why each rule is sound.
"""

from collections import Counter, defaultdict
from math import prod
from typing import Any

from .points import Point
from .reading import Model, fields, integer, require, whole

# {child: {parent: edge colour}}
Children = dict[int, dict[int, int]]


def children_by_colour(model: Model) -> list[Children]:
    """Return the children of each vertex colour, with their incoming edges."""
    require(model.directed, "the model is not an RDAG")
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
    require(all(type(child) is int and child in children for child in chosen), "a column is no vertex of the colour")
    return {i: {j: colour for j, colour in children[i].items() if colour not in struck} for i in chosen}


def lower_bound(children: Children, n: int, characteristic: int, steps: Any) -> int:
    """Add up the ranks of the diagonal blocks of a block triangular submatrix."""
    total, used = 0, set[int]()
    for step in steps:
        chosen, point = ([step], None) if type(step) is int else fields(step, "columns", "point")
        part = _part(children, chosen, used)
        rows = rows_of(part)
        # The block of one child has independent entries, so its rank is as large as its shape allows.
        total += min(len(rows), n) if type(step) is int else _rank_at(part, Point(point, n, characteristic))
        used |= rows
    return total


def _rank_at(part: Children, point: Point) -> int:
    place, n = {colour: k for k, colour in enumerate(rows_of(part))}, point.samples
    point.require_room(len(place), n * len(part))
    blocks = {j: list(map(point.block, point.row_of(j))) for j in {j for edges in part.values() for j in edges}}
    terms = (
        (place[colour], i * n + s, block)
        for i, edges in enumerate(part.values())
        for j, colour in edges.items()
        for s, block in enumerate(blocks[j])
    )
    return point.rank(len(place), n * len(part), terms)


def upper_bound(children: Children, n: int, characteristic: int, evidence: Any) -> int:
    """Count the struck rows, and add a bound for each part of the remaining columns."""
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
    left_at = defaultdict(list)
    for number, vector in enumerate(left_basis):
        for row, x in vector.items():
            left_at[row].append((number, x))
    for vector in right_basis:
        image, products = Counter[tuple[int, int]](), Counter[tuple[int, int]]()
        for i, y in vector.items():
            for j, colour in part[i].items():
                image[j, colour] += y
        for (j, colour), y in image.items():
            for number, x in left_at[colour] if y else ():
                products[j, number] += x * y
        require(all(_is_zero(value, characteristic) for value in products.values()), "the subspaces are not orthogonal")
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
    point = Point(point_record, n, characteristic)
    point.require_room(len(rows_of(part)), n * len(part))
    # Sample s of vertex v has the number v·n + s. A line is a row on the left, and a column on the right.
    lines = defaultdict(list)
    for i, edges in part.items():
        for j, colour in edges.items():
            for s in range(n):
                line, position = (colour, i * n + s) if side == "left" else (i * n + s, colour)
                lines[line].append((position, j * n + s))
    parents = {j for edges in part.values() for j in edges}
    value = {j * n + s: x for j in parents for s, x in enumerate(point.row_of(j))}
    place, evaluated = {line: k for k, line in enumerate(lines)}, []
    point.require_room(len(vectors), len(place))
    for k, vector in enumerate(vectors):
        image = Counter[tuple[int, ...]]()
        for line, text, monomial in vector:
            require(integer(line) in place and all(integer(v) in value for v in monomial), "a term is out of place")
            coefficient = whole(text)
            for position, variable in lines[line]:
                image[position, *sorted([*monomial, variable])] += coefficient
            powers = (value[v].pow_mod(power, point.modulus) for v, power in Counter(monomial).items())
            evaluated.append((k, place[line], point.block(prod(powers, start=point.ring(coefficient)))))
        require(all(_is_zero(x, characteristic) for x in image.values()), "a vector is not in the kernel")
    require(point.rank(len(vectors), len(place), evaluated) == len(vectors), "the kernel vectors are not independent")
    return len(place) - len(vectors)
