"""`python -m benchmarks` rewrites docs/benchmarks.md, and `python -m benchmarks TOPIC...` prints."""

import os
import platform
import sys
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

# Set before numpy loads, so that CPU time measures one thread on both sides.
os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"

TOPICS = (
    "thresholds",
    "undirected_thresholds",
    "structure",
    "equivalence",
    "estimation",
    "standard_errors",
    "path_diagrams",
    "reading",
    "p_values",
    "bootstrap",
    "searches",
    "selection",
    "interfaces",
)


def sections(topics):
    for topic in topics:
        for section in import_module(f"benchmarks.{topic}").tables():
            print(section, flush=True)
            yield section


def heading():
    libraries = ", ".join(f"{name} {version(name)}" for name in ("python-flint", "numpy", "sympy"))
    return (
        "# Benchmarks\n\n"
        'In a clone on Linux, `pip install ".[benchmarks]"` and then `python -m benchmarks` rewrites this page.'
        " Times are CPU time unless a section says otherwise, and both sides of a ratio come from the same run.\n\n"
        f"Measured on {platform.machine()} {platform.system()} with {os.cpu_count()} cores, Python"
        f" {platform.python_version()}, {libraries}.\n"
    )


if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(TOPICS):
        sys.exit(f"no such topic: {', '.join(sorted(unknown))}; choose from {', '.join(TOPICS)}")
    page = "\n".join([heading(), *sections(sys.argv[1:] or TOPICS)])
    if not sys.argv[1:]:
        (Path(__file__).parents[1] / "docs" / "benchmarks.md").write_text(page, encoding="utf-8")
