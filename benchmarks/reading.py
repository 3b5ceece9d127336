"""Reading a CSV file of a million rows and ten columns, and fitting a model to it."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from .timing import duration, table

ROWS, COLUMNS = 1_000_000, 10

# Each runs in a process of its own, so that its peak memory is its own.
_MEASURED = """
import json, sys, time
from benchmarks.timing import peak_megabytes
path = sys.argv[1]
{setup}
start = time.process_time()
{work}
seconds = time.process_time() - start
{again}
again = time.process_time() - start - seconds
print(json.dumps([seconds, again, peak_megabytes(), slope]))
"""
_EXACT = _MEASURED.format(
    setup="import sympy, rdag_exact as rd; model = rd.RDAG(range(10), [(j, 0) for j in range(1, 10)])",
    work="sample = rd.read_sample(path); slope = float(rd.mle(model, sample).coefficients[1, 0])",
    again="rd.mle(rd.RDAG(range(10), [(j - 1, j) for j in range(1, 10)]), sample).coefficients",
)
_FLOATS = _MEASURED.format(
    setup="import numpy as np, pandas as pd",
    work="y = pd.read_csv(path).to_numpy(); y = y - y.mean(axis=0)\nslope = np.linalg.lstsq(y[:, 1:], y[:, 0])[0][0]",
    again="",
)


def _write(path: Path, cell: str) -> None:
    rng, line = np.random.default_rng(0), ",".join([cell] * COLUMNS) + "\n"
    with path.open("w") as file:
        print(*range(COLUMNS), sep=",", file=file)
        for _ in range(ROWS // 10_000):
            file.write(line * 10_000 % tuple(rng.standard_normal(10_000 * COLUMNS).tolist()))


def _run(script: str, path: Path) -> list[float]:
    return json.loads(subprocess.run([sys.executable, "-c", script, path], capture_output=True, check=True).stdout)


def tables() -> Iterator[str]:
    """Yield the section on reading files."""
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "data.csv")
        for name, cell in ("four decimals", "%.4f"), ("full-precision floats", "%r"), ("`numpy.savetxt`", "%.18e"):
            _write(path, cell)
            theirs, _, their_peak, expected = _run(_FLOATS, path)
            ours, again, peak, slope = _run(_EXACT, path)
            assert abs(slope - expected) < 1e-9
            size, their_memory, memory = (f"{x} MB" for x in (path.stat().st_size >> 20, their_peak, peak))
            rows.append((name, size, duration(theirs), their_memory, duration(ours), memory, duration(again)))
    yield table(
        "A CSV file of a million rows and ten columns",
        "CPU time to read the file and regress one column on the other nine, and the peak memory of the process. "
        "pandas rounds each number to a float, and LAPACK then solves in floating point.",
        ("numbers", "file", "pandas and LAPACK", "memory", "rdag_exact", "memory", "a second model"),
        rows,
    )


if __name__ == "__main__":
    print(*tables(), sep="\n")
