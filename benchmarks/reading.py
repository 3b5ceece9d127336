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
import json, resource, sys, time
path = sys.argv[1]
{setup}
start = time.process_time()
{work}
seconds = time.process_time() - start
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print(json.dumps([seconds, peak, slope]))
"""
_EXACT = _MEASURED.format(
    setup="import sympy, rdag_exact as rd; model = rd.RDAG(range(10), [(j, 0) for j in range(1, 10)])",
    work="slope = float(rd.mle(model, rd.read_sample(path)).coefficients[1, 0])",
)
_FLOATS = _MEASURED.format(
    setup="import numpy as np, pandas as pd",
    work="y = pd.read_csv(path, float_precision='round_trip').to_numpy(); y = y - y.mean(axis=0)\n"
    "slope = np.linalg.lstsq(y[:, 1:], y[:, 0])[0][0]",
)


def _write(path: Path, digits: int | None) -> None:
    rng = np.random.default_rng(0)
    with path.open("w") as file:
        print(*range(COLUMNS), sep=",", file=file)
        for _ in range(ROWS // 10_000):
            values = rng.standard_normal((10_000, COLUMNS))
            rows = (values if digits is None else values.round(digits)).tolist()
            file.writelines(",".join(map(repr, row)) + "\n" for row in rows)


def _run(script: str, path: Path) -> list[float]:
    return json.loads(subprocess.run([sys.executable, "-c", script, path], capture_output=True, check=True).stdout)


def tables() -> Iterator[str]:
    """Yield the section on reading files."""
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "data.csv")
        for name, digits in ("four decimals", 4), ("full-precision floats", None):
            _write(path, digits)
            theirs, ours = _run(_FLOATS, path), _run(_EXACT, path)
            assert abs(theirs[2] - ours[2]) < 1e-9
            cells = [
                cell for seconds, peak, _ in (theirs, ours) for cell in (duration(seconds), f"{peak / 1e6:.0f} MB")
            ]
            rows.append((name, f"{path.stat().st_size / 1e6:.0f} MB", *cells))
    yield table(
        "A CSV file of a million rows and ten columns",
        "CPU time to read the file and regress one column on the other nine, and the peak memory of the process. "
        "pandas rounds each number to the nearest float, and LAPACK then solves in floating point.",
        ("numbers", "file", "pandas and LAPACK", "memory", "rdag_exact", "memory"),
        rows,
    )


if __name__ == "__main__":
    print(*tables(), sep="\n")
