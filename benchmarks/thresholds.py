"""Proved thresholds beside the randomised algorithm of Proposition 5.11, and beside sympy's symbolic rank."""

import json
import random
import subprocess
import sys
from collections import defaultdict
from itertools import count

from flint import nmod_mat

import rdag_exact as rd

from .timing import comparison, cpu_time, duration, median_time, peak_megabytes, table

PRIME = 2**31 - 1
SYMPY_SECONDS = 20


def first_sample_sizes(vertices, edges, value, rank):
    """Proposition 5.11: add samples until the top row of M is independent, and until all rows are."""
    members, incoming = defaultdict(list), defaultdict(list)
    for vertex, colour in vertices.items():
        members[colour].append(vertex)
    for (parent, child), colour in edges.items():
        incoming[child].append((parent, colour))
    found = []
    for children in members.values():
        top, rows, existence = [], {colour: [] for child in children for _, colour in incoming[child]}, None
        for n in count(1):
            y, start = defaultdict(value), len(top)
            top += [y[child] for child in children]
            for row in rows.values():
                row += [0] * len(children)
            for place, child in enumerate(children, start):
                for parent, colour in incoming[child]:
                    rows[colour][place] += y[parent]
            whole = rank([top, *rows.values()])
            if not existence and (not rows or whole > rank(list(rows.values()))):
                existence = n
            if whole > len(rows):
                found.append((existence, n))
                break
    return tuple(map(max, zip(*found, strict=True)))


def randomised(vertices, edges):
    return first_sample_sizes(vertices, edges, lambda: random.getrandbits(30), lambda m: nmod_mat(m, PRIME).rank())


def symbolic(vertices, edges):
    import sympy

    return first_sample_sizes(vertices, edges, sympy.Dummy, lambda rows: sympy.Matrix(rows).rank())


def proved(vertices, edges):
    result = rd.thresholds(rd.RDAG(vertices, edges))
    assert result.certificate
    return result.existence, result.uniqueness


def arguments(model):
    return dict(model.vertex_colours), dict(model.edge_colours)


def two_layers(children, parents, density, colours, seed=0):
    rng = random.Random(seed)
    rows = [[rng.randint(1, colours) * (rng.random() < density) for _ in range(parents)] for _ in range(children)]
    return rd.families.pattern(rows)


def large(size, parents_each, colours):
    """Three vertex colours, each with its own edge colours."""
    rng = random.Random(0)
    edges = {
        (parent, child): child % 3 * colours + rng.randrange(colours)
        for child in range(parents_each, size)
        for parent in rng.sample(range(child), parents_each)
    }
    return {vertex: vertex % 3 for vertex in range(size)}, edges


def costly_for_the_baseline():
    alike, rng = list(range(1, 121)), random.Random(0)
    return {
        "20 children, 180 parents, 500 colours": two_layers(20, 180, 0.5, 500),
        "Example 5.5 with 200 parents": rd.families.shared_parents(200),
        "3 equal and 9 random children of 120 parents": rd.families.pattern(
            [alike] * 3 + [[rng.randint(121, 240) for _ in alike] for _ in range(9)]
        ),
        "random, 100 vertices, 900 colours": rd.families.random_model(100, 0.5, 900, seed=0),
        "random, 1,000 vertices, 1,500 colours": rd.families.random_model(1000, 0.01, 1500, seed=0),
        "complete and uncoloured, 80 vertices": rd.families.complete(80),
    }


def cheap_for_the_baseline():
    return {
        "Example 5.7, left": rd.example("5.7-left"),
        "Example B.3": rd.example("B.3"),
        "the commutator, which needs a kernel vector": rd.example("commutator"),
        "autoregression, 2,000 vertices, 50 lags": rd.families.chain(2000, 50),
    }


def beside_randomised(workloads):
    for name, model in workloads.items():
        graph = arguments(model)
        theirs, expected = cpu_time(randomised, *graph)
        assert proved(*graph) == expected
        yield name, theirs, median_time(lambda graph=graph: proved(*graph))


def in_new_process(code, timeout=None):
    command = [sys.executable, "-c", f"from benchmarks.thresholds import *; {code}"]
    return json.loads(subprocess.check_output(command, timeout=timeout))


def beside_sympy():
    for name, build in [
        ("Example 5.7, left", "rd.example('5.7-left')"),
        ("the commutator", "rd.example('commutator')"),
        ("3 children, 4 parents, 5 colours", "two_layers(3, 4, 1, 5)"),
        ("3 children, 9 parents, 9 colours", "two_layers(3, 9, 1, 9)"),
    ]:
        start = f"graph = arguments({build}); "
        ours = in_new_process(start + "print(median_time(lambda: proved(*graph)))")
        try:
            code = start + "import sympy; print(cpu_time(symbolic, *graph)[0])"
            theirs = duration(in_new_process(code, SYMPY_SECONDS))
        except subprocess.TimeoutExpired:
            theirs = f"stopped after {SYMPY_SECONDS} s"
        yield name, theirs, duration(ours)


def measure_large(*shape):
    vertices, edges = large(*shape)
    seconds, certificate = cpu_time(lambda: rd.thresholds(rd.RDAG(vertices, edges)).certificate)
    checking, verdict = cpu_time(rd.verify, certificate)
    assert verdict
    print(json.dumps([len(edges), seconds, checking, peak_megabytes()]))


def at_scale():
    for size in 1_000, 10_000, 100_000:
        edges, seconds, checking, megabytes = in_new_process(f"measure_large({size}, 10, 20)")
        yield f"{size:,}", f"{edges:,}", duration(seconds), duration(checking), f"{megabytes} MB"


def tables():
    proved(*arguments(rd.example("commutator")))
    method = (
        "The baseline is Proposition 5.11 with FLINT's rank modulo a 31-bit prime, which proves nothing. Our time"
        " includes building the model and the certificate."
    )
    yield comparison("Thresholds", method, "randomised", beside_randomised(costly_for_the_baseline()))
    method = "The same where the matrices are tiny or one sample is enough, so that the proof is an added cost."
    yield comparison(
        "Thresholds, where ranks are cheap", method, "randomised", beside_randomised(cheap_for_the_baseline())
    )
    method = "The same algorithm with `sympy.Matrix.rank` on symbols."
    yield table("Thresholds, beside a symbolic rank", method, ("model", "sympy", "rdag_exact"), beside_sympy())
    method = "Ten parents a vertex, 3 vertex colours and 60 edge colours. Memory is the peak of the whole process."
    yield table("Thresholds of large models", method, ("vertices", "edges", "prove", "verify", "memory"), at_scale())
