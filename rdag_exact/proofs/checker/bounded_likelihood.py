"""Check the bounds on the number of samples with which the likelihood of a path diagram is almost surely bounded.

For a set of vertices, M is the matrix of k ↦ kY, where k has one value on their diagonal, in M's top row, and one for
each edge colour into them. `docs/certificates/path-diagrams.md` says why each rule is sound.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from math import prod
from typing import Any

import networkx as nx
from flint import nmod_mat

from rdag_exact.errors.limits import DENSE_ROWS, RANK_ENTRIES, STEPS

from .diagrams import word_prime
from .rank_bounds import Children, lower_bound, rows_of, upper_bound
from .reading import Allowance, Model, fields, integer, mean_text, positions, require, samples_for_mean, whole


def check(model: Model, claim: Any, evidence: Any) -> str:
    """Reject the certificate unless its evidence proves both bounds."""
    bounded, lower, upper, mean = fields(claim, "bounded", "bounded_lower_bound", "bounded_upper_bound", "mean")
    below, above = fields(evidence, "unbounded", "bounded")
    shift = samples_for_mean(mean)
    integer(upper, integer(lower, 1 + shift))
    require(
        bounded is None if lower < upper else integer(bounded) == lower, "the threshold is not where its bounds meet"
    )
    # The top row of M has the number after the edge colours.
    columns = [{i: len(model.edge_colour_names)} for i in range(len(model.labels))]
    for tail, head, colour in model.edges:
        columns[head][tail] = colour
    if below is None:
        require(lower - shift == 1, "the lower bound needs evidence")
    elif "block" in below:
        require(lower - shift <= _size_of_family(model, *fields(below, "block")), "the block is too small")
    else:
        _check_unbounded(model, columns, lower - shift - 1, below)
    _check_bounded(model, columns, upper - shift, above)
    return (
        f"With {mean_text(shift)}, the likelihood is almost surely bounded with {upper} "
        f"samples or more, and almost surely unbounded with fewer than {lower}."
    )


def _components(vertices: Iterable[int], pairs: Iterable[Sequence[int]]) -> list[set[int]]:
    graph = nx.empty_graph(vertices)
    graph.add_edges_from(pair[:2] for pair in pairs)
    return list(nx.connected_components(graph))


def _strong_components(rows: Sequence[dict[int, Any]]) -> list[set[int]]:
    return list(nx.strongly_connected_components(nx.DiGraph({i: list(row) for i, row in enumerate(rows)})))


def _size_of_family(model: Model, vertices: Any) -> int:
    """Count a block of Ω that can become singular in almost any direction, with the parents that it can use freely."""
    block = set(positions(vertices, len(model.labels)))
    colours = {model.vertex_colours[i] for i in block}
    near = Counter(
        c
        for i, j, c in model.covariances
        if i in block or j in block or colours >= {model.vertex_colours[i], model.vertex_colours[j]}
    )
    free = (edge for edge in model.covariances if near[edge[2]] == 1 and block.issuperset(edge[:2]))
    require(len(_components(block, free)) == 1, "the block is not connected by covariances that can take any values")
    require(len(colours) == len(block), "two vertices of the block have one colour")
    require(len(block) > 1 or model.vertex_colours.count(*colours) == 1, "the variance of a lone vertex is tied")
    entries = Counter(t for _, head, t in model.edges if head in block)
    return len(block | {tail for tail, head, t in model.edges if head in block and entries[t] == 1})


def _check_unbounded(model: Model, columns: list[dict[int, int]], n: int, evidence: Any) -> None:
    """The rank of M at the point is the generic one, so what holds for one k with kY = 0 there holds for generic Y."""
    is_exact_fit = "approach" in evidence
    keys = "colours", "upper", "prime", "samples", "factor", "approach" if is_exact_fit else "direction"
    colours, upper, prime, samples, factor, line = fields(evidence, *keys)
    chosen, p = set(positions(colours, len(model.vertex_colour_names))), word_prime(prime)
    top = len(model.edge_colour_names)
    children = {i: columns[i] for i, colour in enumerate(model.vertex_colours) if colour in chosen}
    rows = sorted(rows_of(children))
    Allowance(RANK_ENTRIES.most).spend(len(rows) * len(children) * n)
    require(children and len(factor) == top and all(len(row) == n for row in samples), "the point has the wrong size")
    y = {j: list(map(whole, row)) for j, row in zip(sorted(set().union(*children.values())), samples, strict=True)}
    m, place = nmod_mat(len(rows), len(children) * n, p), {row: k for k, row in enumerate(rows)}
    Allowance(4 * RANK_ENTRIES.most).spend(sum(map(len, children.values())) * n)
    for k, column in enumerate(children.values()):
        for j, row in column.items():
            for s in range(n):
                m[place[row], k * n + s] += y[j][s] % p
    require(m.rank() >= upper_bound(children, n, 0, upper), "the rank at the point is not shown to be the generic rank")
    a = [*map(whole, factor), 1]
    k_of = dict(zip(rows, [a[row] for row in rows] if is_exact_fit else map(whole, line), strict=True))
    require(not any((nmod_mat([[x % p for x in k_of.values()]], p) * m).entries()), "kY is not zero")
    start = [{j: a[t] for j, t in column.items()} for column in columns]
    if is_exact_fit:
        b = dict(zip(range(top + 1), [*map(whole, line), 1], strict=True))
        order = _order_of_vanishing(start, [{j: b[t] for j, t in column.items()} for column in columns], p)
        require(order < len(children), "det(I − Λ) vanishes too fast at the coefficients that fit exactly")
        return
    outside = {t for i, column in enumerate(columns) if i not in children for j, t in column.items() if j != i}
    require(outside.isdisjoint(rows), "an edge colour leads both into the chosen vertices and elsewhere")
    moved = [{j: a[t] + (k_of[t] if i in children else 0) for j, t in own.items()} for i, own in enumerate(columns)]
    require(_determinant(moved, p) != _determinant(start, p), "the direction does not change the determinant")


def _blocks(rows: list[dict[int, int]], prime: int) -> Iterator[nmod_mat]:
    """Yield the diagonal blocks of the block triangular form."""
    allowance = Allowance(DENSE_ROWS.most**3 + len(rows))
    for own in _strong_components(rows):
        allowance.spend(len(own) ** 3)
        place, block = {i: k for k, i in enumerate(own)}, nmod_mat(len(own), len(own), prime)
        for i in own:
            for j in rows[i].keys() & own:
                block[place[i], place[j]] = rows[i][j] % prime
        yield block


def _determinant(rows: list[dict[int, int]], prime: int) -> Any:
    return prod(block.det() for block in _blocks(rows, prime))


def _order_of_vanishing(a: list[dict[int, int]], b: list[dict[int, int]], prime: int) -> int:
    """Return the order of det(a + tb) at t = 0, which is how often 0 is an eigenvalue of b⁻¹a."""
    order, allowance = 0, Allowance(DENSE_ROWS.most**3)
    for block, other in zip(_blocks(a, prime), _blocks(b, prime), strict=True):
        if not block.det():
            allowance.spend(30 * block.nrows() ** 3)
            order += next(k for k, x in enumerate((other.inv() * block).charpoly().coeffs()) if x)
    return order


def _check_bounded(model: Model, columns: list[dict[int, int]], n: int, proofs: Any) -> None:
    """Check the larger model with a full regression for each block of Ω, and edge colours split by their children's."""
    rows: list[dict[int, Any]] = [
        {j: (s, t) for j, t in own.items()} for s, own in zip(model.vertex_colours, columns, strict=True)
    ]
    colours: list[Children] = [{} for _ in model.vertex_colour_names]
    allowance = Allowance(STEPS.most)
    covariances: list[set[int]] = [set() for _ in columns]
    for i, _, colour in model.covariances:
        covariances[i].add(colour)
    for own in _components(range(len(columns)), model.covariances):
        family = set[int]().union(*(columns[i] for i in own))
        slopes = len({t for i in own for j, t in columns[i].items() if j != i})
        errors = len({model.vertex_colours[i] for i in own}) + len({c for i in own for c in covariances[i]})
        needed = min(len(family), len(own) + slopes, errors + slopes - 1)
        require(len(own) == 1 or needed <= n, "a component of Ω may need more samples")
        for i in own:
            if len(own) == 1:
                colours[model.vertex_colours[i]][i] = columns[i]
            elif any(proofs):
                allowance.spend(len(family))
                rows[i] = {j: ("free", i, j) for j in family}
    home = {i: k for k, own in enumerate(_strong_components(rows)) for i in own}
    on_cycles = [{j: v for j, v in row.items() if home[i] == home[j]} for i, row in enumerate(rows)]
    for s, (children, proof) in enumerate(zip(colours, proofs, strict=True)):
        if proof is None:
            require(all(len(set(own.values())) <= n for own in children.values()), "a vertex colour needs evidence")
            continue
        if "off_cycles" in proof:
            steps, upper = fields(proof, "rank", "off_cycles")
            cyclic = {t for i in children for _, t in on_cycles[i].values()}
            acyclic = {i: {j: t for j, t in own.items() if t not in cyclic} for i, own in children.items()}
            needed = len(cyclic) + upper_bound(acyclic, n, 0, upper)
        else:
            steps, kernel = fields(proof, "rank", "kernel")
            distinct = {frozenset(own.items()): i for i, own in children.items()}
            parts = [{"columns": list(distinct.values()), "kernel": kernel}]
            require(kernel["side"] == "left", "the kernel vectors must combine the rows of M")
            needed = upper_bound(children, n, 0, {"struck": [], "parts": parts})
            check_constant_determinant(on_cycles, s, kernel["vectors"])
        require(lower_bound(children, n, 0, steps) >= needed, "M may have a kernel that changes the determinant")


def check_constant_determinant(on_cycles: list[dict[int, Any]], s: int, vectors: Any) -> None:
    """Reject unless each coefficient k of these polynomial vectors of colour s has ∂ det/∂k ≡ 0.

    For a = D − L that derivative is det(a)·∑ tr((D⁻¹L)^r D⁻¹k). By Cayley and Hamilton, the terms vanish for all r if
    they do for those below the size. Each is a sum over closed walks, with a variable for each entry of L and D⁻¹.
    """
    directions = defaultdict[tuple[Any, ...], Counter[Any]](Counter)
    for number, vector in enumerate(vectors):
        for row, text, monomial in vector:
            directions[number, *sorted(monomial)][s, row] += whole(text)
    number_of = {v: k for k, v in enumerate(dict.fromkeys(v for row in on_cycles for v in row.values()))}
    allowance, size = Allowance(STEPS.most // 4), sum(len(row) > 1 for row in on_cycles)
    for direction in {frozenset((v, x) for v, x in own.items() if v in number_of) for own in directions.values()}:
        k, walks = dict(direction), Counter[tuple[int, int, tuple[int, ...]]]()
        allowance.spend(sum(map(len, on_cycles)))
        for i, row in enumerate(on_cycles):
            walks.update({(i, j, (number_of[row[i]],)): k[v] for j, v in row.items() if k.get(v)})
        for _ in range(size + 1):
            closed, longer = Counter[tuple[int, ...]](), Counter[tuple[int, int, tuple[int, ...]]]()
            for (start, end, monomial), x in walks.items():
                allowance.spend(len(row := on_cycles[end]) * (1 + len(monomial) // 8 + x.bit_length() // 4096))
                closed[monomial] += x if start == end else 0
                for j in row.keys() - {end}:
                    longer[start, j, tuple(sorted([*monomial, number_of[row[end]], number_of[row[j]]]))] += x
            require(not any(closed.values()), "a kernel vector changes the determinant")
            walks = longer
