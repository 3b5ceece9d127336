"""Check the bounds on the number of samples with which the likelihood of a path diagram is almost surely bounded.

For a set of vertices, M is the matrix of k ↦ kY, where k has one value on their diagonal, in M's top row, and one for
each edge colour into them. `docs/certificates/path-diagrams.md` says why each rule is sound.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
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
        require(lower - shift <= _uncoloured_bound(model), "the lower bound needs evidence")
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


def _uncoloured_bound(model: Model) -> int:
    """Return the largest size of a component of Ω with its parents, among the parameters that nothing is tied to."""
    uses = Counter(model.vertex_colours)
    vertices = {i for i, colour in enumerate(model.vertex_colours) if uses[colour] == 1}

    def untied(edges: Sequence[tuple[int, int, int]]) -> list[tuple[int, int, int]]:
        counts = Counter(colour for *_, colour in edges)
        return [edge for edge in edges if counts[edge[2]] == 1]

    parents = defaultdict(set)
    for tail, head, _ in untied(model.edges):
        parents[head].add(tail)
    components = _components(vertices, (edge for edge in untied(model.covariances) if vertices >= set(edge[:2])))
    return max((len(own.union(*(parents[i] for i in own))) for own in components), default=1)


def _check_unbounded(model: Model, columns: list[dict[int, int]], n: int, evidence: Any) -> None:
    """The rank of M at the point is the generic one, so what holds for one k with kY = 0 there holds for generic Y."""
    colours, upper, prime, samples, factor, direction = fields(
        evidence, "colours", "upper", "prime", "samples", "factor", "direction"
    )
    chosen, p, top = (
        set(positions(colours, len(model.vertex_colour_names))),
        word_prime(prime),
        len(model.edge_colour_names),
    )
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
    k_of = dict(zip(rows, [a[row] for row in rows] if direction is None else map(whole, direction), strict=True))
    require(not any((nmod_mat([[x % p for x in k_of.values()]], p) * m).entries()), "kY is not zero")
    before = _determinant([{j: a[t] for j, t in column.items()} for column in columns], p)
    if direction is None:
        require(before != 0, "the coefficients that fit exactly make I − Λ singular")
        return
    outside = {t for i, column in enumerate(columns) if i not in children for j, t in column.items() if j != i}
    require(outside.isdisjoint(rows), "an edge colour leads both into the chosen vertices and elsewhere")
    moved = [{j: a[t] + (k_of[t] if i in children else 0) for j, t in own.items()} for i, own in enumerate(columns)]
    require(_determinant(moved, p) != before, "the direction does not change the determinant")


def _determinant(rows: list[dict[int, int]], prime: int) -> int:
    product, allowance = 1, Allowance(DENSE_ROWS.most**3 + len(rows))
    for own in _strong_components(rows):
        allowance.spend(len(own) ** 3)
        place, block = {i: k for k, i in enumerate(own)}, nmod_mat(len(own), len(own), prime)
        for i in own:
            for j in rows[i].keys() & own:
                block[place[i], place[j]] = rows[i][j] % prime
        product = product * int(block.det()) % prime
    return product


def _check_bounded(model: Model, columns: list[dict[int, int]], n: int, proofs: Any) -> None:
    """Check the larger model with a full regression for each block of Ω, and edge colours split by their children's."""
    rows: list[dict[int, Any]] = [
        {j: (s, t) for j, t in own.items()} for s, own in zip(model.vertex_colours, columns, strict=True)
    ]
    colours: list[Children] = [{} for _ in model.vertex_colour_names]
    allowance = Allowance(STEPS.most)
    for own in _components(range(len(columns)), model.covariances):
        family = set[int]().union(*(columns[i] for i in own))
        require(len(own) == 1 or len(family) <= n, "a block of Ω, with its parents, has more vertices than samples")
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
