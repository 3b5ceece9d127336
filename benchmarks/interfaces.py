"""Each command as a whole process, and each main function with its display in a notebook, as the model grows."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import rdag_exact as rd

from .timing import cpu_time, duration, table

SIZES = 10, 1_000, 10_000
OBSERVATIONS = 20


def model_of(size):
    return rd.families.chain(size, 2)


def observations_of(size):
    return np.random.default_rng(0).standard_normal((size, OBSERVATIONS)).round(3)


def wall_time(arguments):
    command = [sys.executable, "-c", "from rdag_exact.cli.main import main; main()", *map(str, arguments)]
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def command_times(size, folder):
    model, free, data, proof = (folder / name for name in ("model.txt", "free.txt", "data.csv", "proof.json"))
    model.write_text(model_of(size).to_text())
    free.write_text(model_of(size).uncoloured().to_text())
    header = ",".join(map(str, range(1, size + 1)))
    np.savetxt(data, observations_of(size).T, "%.3f", ",", header=header, comments="")
    commands = {
        "thresholds": [model, "--certificate", proof],
        "verify": [proof],
        "report": [model],
        "mle": [model, data],
        "test": [model, free, data],
    }
    return {f"`rdag {name}`": duration(wall_time([name, *arguments])) for name, arguments in commands.items()}


def function_times(size):
    def sample():
        return rd.Sample.from_matrix(observations_of(size), variables=range(1, size + 1))

    questions = {
        "a model": lambda model: model,
        "`thresholds`": rd.thresholds,
        "`generic_rank`": lambda model: rd.generic_rank(model, "later", 1),
        "`equals_rcon`": rd.equals_rcon,
        "`is_group`": rd.is_group,
        "`is_submodel`": lambda model: rd.is_submodel(model, model.uncoloured()),
        "`is_isomorphic`": lambda model: rd.is_isomorphic(model, model),
        "`equations`": rd.equations,
        "`simulate`": lambda model: rd.simulate(model, OBSERVATIONS, seed=0),
        "`mle`": lambda model: rd.mle(model, sample()),
        "`verify` of a fit": lambda model: rd.verify(rd.mle(model, sample()).certificate),
        "`stability`": lambda model: rd.stability(model, sample()),
        "`lrt`": lambda model: rd.lrt(model, model.uncoloured(), sample()),
    }
    times = {}
    for name, ask in questions.items():
        asking, result = cpu_time(ask, model_of(size))
        times[name] = f"{duration(asking)} + {duration(cpu_time(result._repr_mimebundle_)[0])}"
    return times


def by_size(title, method, columns):
    header = ["", *(f"{size:,} vertices" for size in SIZES)]
    return table(title, method, header, [[name, *(column[name] for column in columns)] for name in columns[0]])


def tables():
    setting = f"An autoregression with two lags, and {OBSERVATIONS} observations, tested against its uncoloured DAG."
    with tempfile.TemporaryDirectory() as folder:
        commands = [command_times(size, Path(folder)) for size in SIZES]
    yield by_size("The commands", f"{setting} Wall time of the whole process.", commands)
    function_times(5)
    method = "The same models. Each cell is the call plus its display in a notebook, after the imports."
    yield by_size("Functions and their display", method, [function_times(size) for size in SIZES])
