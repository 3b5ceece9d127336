"""The census beside the randomised algorithm, on two cores and on six vertices, and a user's claim."""

import json
import random
import subprocess
import sys
from collections.abc import Iterator

import rdag_exact as rd
from rdag_exact.search.enumeration.restrictions import Restrictions
from rdag_exact.search.enumeration.shards import all_shards, shard_rows

from .thresholds import arguments, randomised
from .timing import comparison, cpu_time, duration, ratio, table

_MEASURE = """
import json, resource, time
import rdag_exact as rd
from benchmarks.timing import peak_megabytes
rd.census(1)
wall, cpu = time.perf_counter(), time.process_time()
result = {}
wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
workers = resource.getrusage(resource.RUSAGE_CHILDREN)
print(json.dumps([wall, cpu + workers.ru_utime + workers.ru_stime, peak_megabytes(), result]))
"""


def in_new_process(expression: str) -> list:
    """Return wall seconds, CPU seconds with the workers', peak MB and the value. A new process has empty caches."""
    return json.loads(subprocess.check_output([sys.executable, "-c", _MEASURE.format(expression)]))


def beside_randomised() -> str:
    rng, sample = random.Random(0), []
    for shard in all_shards(5, Restrictions(), one_by_one=False):
        for frame, rows in shard_rows(shard):
            chosen = rng.sample(range(len(rows)), int(len(rows) / 400 + rng.random()))
            sample += map(arguments, frame.models(rows[chosen]))
    _, ours, megabytes, total = in_new_process("rd.census(5, workers=1).total")
    each = [cpu_time(lambda run=run: [run(*graph) for graph in sample])[0] / len(sample) for run in (randomised, _one)]
    return table(
        "The census on five vertices",
        f"All {total:,} models with proofs, on one core, in a new process that peaks at {megabytes} MB. Each baseline"
        f" is scaled up from {len(sample):,} models drawn uniformly, and does not pay for the enumeration.",
        ("baseline, one model at a time", "its time", "`rd.census`", "ratio"),
        [
            (name, duration(seconds * total), duration(ours), ratio(seconds * total / ours))
            for name, seconds in zip(("Proposition 5.11, unproved", "`rd.thresholds`"), each, strict=True)
        ],
    )


def _one(vertices: dict, edges: dict) -> object:
    return rd.thresholds(rd.RDAG(vertices, edges))


def on_two_cores() -> str:
    jobs = {
        "census, 5 vertices": "rd.census(5, workers={}).total",
        "census, 5 vertices, any colouring": "rd.census(5, workers={}, include_incompatible=True).total",
        "census, 5 vertices and 8 edges, with a lambda as a column": (
            "rd.census(5, workers={}, edges=8, columns=dict(d=lambda g: g.dimension)).total"
        ),
    }
    rows = []
    for name, job in jobs.items():
        (alone, cpu_alone, *_), (shared, cpu_shared, *_) = (in_new_process(job.format(count)) for count in (1, 2))
        rows.append((name, duration(alone), duration(shared), ratio(alone / shared), ratio(cpu_shared / cpu_alone)))
    return table(
        "Searches on two cores",
        "Wall time, so the machine must be idle. Each worker takes time to start and fills its own tables of ranks,"
        " which a short job does not earn back.",
        ("job", "one core", "two cores", "speed-up", "CPU time used"),
        rows,
    )


def six_vertices() -> str:
    _, five, _, _ = in_new_process("rd.census(5, workers=1).total")
    rows = []
    for restriction in ("equals_rcon=True", "is_group=True", "edges=8", "edge_colours=3"):
        _, seconds, _, total = in_new_process(f"rd.census(6, workers=1, insist=True, {restriction}).total")
        rows.append((f"`{restriction}`", f"{total:,}", duration(seconds), ratio(seconds / five)))
    return table(
        "The census on six vertices",
        "The first two are listed, and the others counted. The [whole table](searches.md#six-vertices) has its time"
        " beside it.",
        ("restriction", "models", "one core", "as a multiple of `rd.census(5)`"),
        rows,
    )


def claims() -> str:
    claim = "lambda g: (found := rd.thresholds(g)).existence <= found.uniqueness"
    rng, rows = random.Random(0), []
    for edges in (range(7), range(8, 9)):
        _, ours, _, total = in_new_process(f"int(rd.find_counterexample({claim}, 5, edges={edges}, workers=1).checked)")
        sample = [arguments(model) for model in rd.all_models(5, edges=edges) if rng.random() < 0.01]
        theirs = cpu_time(lambda sample=sample: [randomised(*graph) for graph in sample])[0] / len(sample) * total
        rows.append((f"{total:,} models, `edges={edges}`", theirs, ours))
    return comparison(
        "A claim about thresholds",
        "`rd.find_counterexample` on up to five vertices and one core. The baseline is scaled up from one model in a"
        " hundred, and does not pay for listing or building them.",
        "Proposition 5.11, unproved",
        rows,
    )


def tables() -> Iterator[str]:
    yield beside_randomised()
    yield claims()
    yield on_two_cores()
    yield six_vertices()
