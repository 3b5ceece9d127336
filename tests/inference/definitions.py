"""Slow definitions and seeded models for the tests of invariant models."""

import mpmath
import sympy

import rdag_exact as rd


def random_invariant_model(rng, most_blocks=7):
    """Grow a DAG without immoralities from a few kinds of block, and take some products of its automorphisms."""
    blocks, parents = {}, {}
    while len(blocks) < rng.randint(1, most_blocks):
        last, size = rng.choice([None, *blocks]), rng.choice([1, 1, 2])
        chain = [] if last is None else [v for v in parents[last] if rng.random() < 0.5] + [last]
        legs = rng.random() < 0.3
        for _ in range(rng.randint(1, 3)):
            for step in range(1 + legs):
                if len(blocks) < most_blocks:
                    name = f"B{len(blocks)}"
                    parents[name] = [f"B{len(blocks) - 1}"] if step else chain
                    blocks[name] = [f"x{len(blocks)}_{k}" for k in rng.sample(range(size), size)]
    edges = [(parent, block) for block, chain in parents.items() for parent in chain]
    blocks = {name: blocks[name] for name in rng.sample(list(blocks), len(blocks))}
    all_generators, generators = rd.InvariantModel(blocks, edges).most_symmetric().generators, []
    for _ in range(rng.randint(1, 2) * bool(all_generators)):
        g, h = rng.choice(all_generators), rng.choice([{}, *all_generators])
        generators.append({v: g.get(h.get(v, v), h.get(v, v)) for v in blocks})
    return rd.InvariantModel(blocks, edges, generators)


def group_elements(model):
    found = [tuple(model.blocks)]
    seen = set(found)
    for element in found:
        for generator in model.generators:
            if (product := tuple(generator.get(v, v) for v in element)) not in seen:
                seen.add(product)
                found.append(product)
    return [dict(zip(model.blocks, element, strict=True)) for element in found]


def integer_sample(rng, variables, n, mean="zero"):
    return rd.Sample.from_table({v: [rng.randint(-99, 99) for _ in range(n)] for v in variables}, mean)


def averaged(model, matrix):
    """Käufl's equation 5."""
    matrices = [model.permutation_matrix(g) for g in group_elements(model)]
    return sum((rho * matrix * rho.T for rho in matrices), sympy.zeros(matrix.rows)) / len(matrices)


def log_moment(factors, size, h):
    """log E R^h, straight from Theorem 6.2."""
    total = 0
    for a, b, p in factors:
        start = mpmath.mpf(a * size - b) / 2
        total += p * (mpmath.loggamma(start + a * h) - mpmath.loggamma(start) - a * h * mpmath.log(a))
    return total


def as_mpf(ball):
    mantissa, exponent = ball.mid().man_exp()
    return mpmath.ldexp(int(mantissa), int(exponent))
