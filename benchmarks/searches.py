"""The census beside the randomised algorithm, on two cores, and projected to six vertices."""

import json
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator

import rdag_exact as rd
from rdag_exact.search.enumeration.restrictions import Restrictions
from rdag_exact.search.enumeration.shards import all_shards, shard_rows
from rdag_exact.search.tables.census_cells import shard_census

from .thresholds import arguments, randomised
from .timing import cpu_time, duration, ratio, table

SAMPLED_SHARDS = 20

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
    rows = []
    for name in ("equals_rcon", "is_group"):
        _, seconds, _, total = in_new_process(f"rd.census(6, workers=1, {name}=True).total")
        rows.append((f"`{name}=True`", f"{total:,}", duration(seconds)))
    rng, sample, start = random.Random(0), [], time.process_time()
    for count, shard in enumerate(all_shards(6, Restrictions(), one_by_one=False), 1):
        # Reservoir sampling, as the plan is too large to keep.
        if len(sample) < SAMPLED_SHARDS:
            sample.append(shard)
        elif (place := rng.randrange(count)) < SAMPLED_SHARDS:
            sample[place] = shard
    planning = time.process_time() - start
    hours = [cpu_time(shard_census, {}, shard)[0] * count / 3600 for shard in sample]
    projected = f"{statistics.mean(hours):.1f} ± {statistics.stdev(hours) / len(hours) ** 0.5:.1f} hours, projected"
    return table(
        "The census on six vertices",
        f"The projection is the mean time of {len(sample)} shards drawn uniformly, times the {count:,} shards, with"
        f" its standard error. The slowest of them took {duration(max(hours) * 3600 / count)}, and listing all shards"
        f" {duration(planning)}.",
        ("restriction", "models", "one core"),
        [*rows, ("none", f"{rd.count_models(6):,}", projected)],
    )


def tables() -> Iterator[str]:
    yield beside_randomised()
    yield on_two_cores()
    yield six_vertices()
