"""The two criteria against expanding the products in sympy, their growth, the covariance, and containment."""

import random
from collections.abc import Callable, Iterator
from itertools import combinations, pairwise
from typing import Any

import sympy
from sympy.core.cache import clear_cache

import rdag_exact as rd

from .timing import comparison, cpu_time, duration, median_time, table


def _fresh(model: rd.RDAG) -> rd.RDAG:
    return rd.RDAG(model.vertex_colours, model.edge_colours)


def _ours(question: Callable[[rd.RDAG], Any], model: rd.RDAG, repeats: int = 9) -> float:
    copies = [_fresh(model) for _ in range(repeats)]
    return median_time(lambda: question(copies.pop()), repeats)


def _has_pattern(product: sympy.Matrix, pattern: sympy.Matrix) -> bool:
    values = {sympy.S.Zero: sympy.S.Zero}
    return all(values.setdefault(x, entry) == entry for x, entry in zip(pattern, product.expand(), strict=True))


def _rcon_in_sympy(model: rd.RDAG) -> bool:
    a = sympy.Matrix(rd.parametrisation(model))
    return _has_pattern(a.T * a, rd.concentration(model.to_rcon()))


def _group_in_sympy(model: rd.RDAG) -> bool:
    g = sympy.Matrix(rd.parametrisation(model))
    return _has_pattern(g * g.xreplace({x: sympy.Dummy() for x in g.free_symbols}), g)


def _copies(count: int, size: int) -> rd.RDAG:
    """Disjoint complete DAGs in the same colours, on which both criteria hold and so must look at everything."""
    vertices = {(copy, i): f"s{i}" for copy in range(count) for i in range(size)}
    pairs = list(combinations(range(size), 2))
    return rd.RDAG(vertices, {((copy, j), (copy, i)): f"t{i}_{j}" for copy in range(count) for i, j in pairs})


def _criteria() -> Iterator[tuple[str, float, float]]:
    models = {
        "complete, uncoloured": rd.families.complete(30),
        "complete, one colour a lag": rd.families.complete(30, "lags"),
        "random, density 0.3": rd.families.random_model(30, 0.3, 20, seed=1),
        "five copies of a complete DAG": _copies(5, 6),
        "chain with two lags": rd.families.chain(30, 2),
    }
    for question, baseline in (rd.equals_rcon, _rcon_in_sympy), (rd.is_group, _group_in_sympy):
        for name, model in models.items():
            clear_cache()
            theirs, answer = cpu_time(baseline, model)
            assert answer == bool(question(model))
            yield f"`{question.__name__}`: {name}", theirs, _ours(question, model)


def _growth() -> Iterator[list[Any]]:
    for size in 1_000, 10_000, 100_000:
        model = _copies(size // 5, 5)
        times = [_ours(question, model, 1) for question in (rd.equals_rcon, rd.is_group)]
        times.append(cpu_time(rd.find_orientation, model.to_rcon())[0])
        times.append(cpu_time(rd.is_submodel, model, model.uncoloured())[0])
        times.append(cpu_time(rd.verify, rd.equals_rcon(model).certificate)[0])
        yield [f"{size:,}", *map(duration, times)]


def _covariance_in_sympy(model: rd.RDAG) -> sympy.Matrix:
    paths = (sympy.eye(len(model.vertices)) - rd.coefficient_matrix(model)).inv()
    return (paths * rd.variance_matrix(model) * paths.T).expand()


def _covariances() -> Iterator[tuple[str, float, float]]:
    for size in 7, 8, 9:
        model = rd.families.complete(size)
        clear_cache()
        theirs, expected = cpu_time(_covariance_in_sympy, model)
        clear_cache()
        assert rd.covariance(model) == expected
        yield f"complete DAG on {size} vertices", theirs, _ours(rd.covariance, model, 3)


def _containments() -> Iterator[list[Any]]:
    rng, collider = random.Random(1), [(0, "child"), ("other", "child")]
    for size in 100, 1_000, 10_000:
        vertices, chain = [*range(size), "child", "other"], list(pairwise(range(size)))
        sparse = [(rng.randrange(i), i) for i in range(1, size)] + collider
        others = {
            "a chain with a collider, reversed": [edge[::-1] for edge in chain] + collider,
            "a random tree": sparse,
        }
        for name, edges in others.items():
            seconds, verdict = cpu_time(rd.is_submodel, rd.RDAG(vertices, chain + collider), rd.RDAG(vertices, edges))
            assert verdict.proved
            checking = cpu_time(rd.verify, verdict.certificate)[0]
            yield [f"{size + 2:,}", name, "yes" if verdict else "no", duration(seconds), duration(checking)]


def tables() -> Iterator[str]:
    """Yield the sections of the benchmark page."""
    yield comparison(
        "RCON equality and the group property",
        "Models on 30 vertices. The baseline expands aᵀa or gh in sympy and compares the entries.",
        "sympy",
        _criteria(),
    )
    yield table(
        "Structure of large models",
        "Disjoint complete DAGs on five vertices, all in the same colours. Every answer is yes.",
        ("vertices", "`equals_rcon`", "`is_group`", "`find_orientation`", "`is_submodel`", "`verify` of the first"),
        _growth(),
    )
    yield comparison(
        "Symbolic covariance",
        "The baseline inverts the triangular I − Λ in sympy and expands the product; it does not invert Ψ.",
        "sympy",
        _covariances(),
    )
    yield table(
        "Containment across orders",
        "Whether a chain with a collider lies in a DAG model on another graph.",
        ("vertices", "other model", "answer", "`is_submodel`", "`verify`"),
        _containments(),
    )


if __name__ == "__main__":
    print(*tables(), sep="\n")
