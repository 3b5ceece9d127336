"""Ranks and thresholds straight from the paper's definitions, and patterns that are hard for a rank algorithm."""

import random
from itertools import count

from flint import fq_default_ctx, nmod_mat

import rdag_exact as rd

PRIME = 2**61 - 1


def literal_ranks(model, children, n, characteristic=0):
    """The ranks of M and M′ (Definition 4.1) at a random point in a field of 2^40 or more elements."""
    rng = random.Random(n)
    if characteristic:
        degree = -(-40 // (characteristic.bit_length() - 1))
        field = fq_default_ctx(characteristic, degree)
        y = {
            v: [field([rng.randrange(characteristic) for _ in range(degree)]) for _ in range(n)] for v in model.vertices
        }
    else:
        field, y = int, {v: [rng.randrange(PRIME) for _ in range(n)] for v in model.vertices}
    rows = {}
    for (parent, child), colour in model.edge_colours.items():
        if child in children:
            row = rows.setdefault(colour, [field(0)] * (len(children) * n))
            for s in range(n):
                row[children.index(child) * n + s] += y[parent][s]
    top = [x for child in children for x in y[child]]
    rank = gaussian_rank if characteristic else lambda rows: nmod_mat(rows, PRIME).rank() if rows else 0
    return rank([top, *rows.values()]), rank(list(rows.values()))


def gaussian_rank(rows):
    rank = 0
    while rows:
        first, *rows = rows
        if (k := next((k for k, x in enumerate(first) if not x.is_zero()), None)) is not None:
            rank += 1
            rows = [[x * first[k] - y * row[k] for x, y in zip(row, first, strict=True)] for row in rows]
    return rank


def incoming_colours(model, children):
    return len({colour for (_, child), colour in model.edge_colours.items() if child in children})


def literal_thresholds(model, characteristic=0):
    """Proposition 5.11, for each vertex colour."""
    thresholds = {}
    for colour, children in model.vertex_classes.items():
        existence = None
        for n in count(1):
            rank, rank_without_top = literal_ranks(model, children, n, characteristic)
            existence = existence or (n if rank > rank_without_top else None)
            if rank == incoming_colours(model, children) + 1:
                thresholds[colour] = existence, n
                break
    return thresholds


def random_pattern(rng, most_children=6, most_parents=6):
    """Two layers. Rows often repeat each other's edges, which is what makes ranks drop."""
    parents, colours, density = rng.randint(1, most_parents), rng.randint(1, 10), rng.uniform(0.3, 1)
    rows, kinship = [], rng.choice([0, 0.5, 0.9])
    for _ in range(rng.randint(2, most_children)):
        fresh = [rng.randint(1, colours) * (rng.random() < density) for _ in range(parents)]
        relative = rng.choice(rows or [fresh])
        rows.append([old if rng.random() < kinship else new for old, new in zip(relative, fresh, strict=True)])
    return rd.families.pattern(rows)


def sparse_layers(size, parents, colours, seed=0):
    """Children of the colour True, each with a few random parents and edge colours."""
    rng = random.Random(seed)
    edges = {(j, i): rng.randrange(colours) for i in range(size) for j in rng.sample(range(size, 2 * size), parents)}
    return rd.RDAG({v: v < size for v in range(2 * size)}, edges)


def cycle(half):
    """A cycle of 2·half children whose determinant cancels. Its kernel vectors have a degree that grows with it."""
    rows = [[0] * (2 * half) for _ in range(2 * half)]
    for i, row in enumerate(rows):
        first, second = i % half, half + i % half
        row[first], row[second] = (i + 1, (i + 1) % (2 * half) + 1)[:: 1 if i < half else -1]
    return rd.families.pattern(rows)


def alternating(size):
    """A symmetric matrix of variables with a zero diagonal: singular for odd sizes, in characteristic 2 only."""
    pairs = [(a, b) for a in range(size) for b in range(a)]
    return rd.families.pattern([[a + b - i + 1 if i in (a, b) else 0 for a, b in pairs] for i in range(size)])


def hidden_dependency(parents=4):
    """Four children with first + second = third + fourth, which neither counting nor peeling sees."""
    low, high = list(range(1, parents + 1)), list(range(parents + 1, 2 * parents + 1))
    other_low, other_high = low[1:] + low[:1], high[1:] + high[:1]
    return rd.families.pattern([low + high, other_low + other_high, low + other_high, other_low + high])
