"""`python -m benchmarks [TOPIC...]` measures those topics, or all, and rewrites them in docs/benchmarks.md."""

import os
import platform
import re
import sys
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

# Set before numpy loads, so that CPU time measures one thread on both sides.
os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"

PAGE = Path(__file__).parents[1] / "docs" / "benchmarks.md"
TOPICS = (
    "coverage",
    "thresholds",
    "undirected_thresholds",
    "structure",
    "equivalence",
    "estimation",
    "undirected_fits",
    "linked",
    "standard_errors",
    "path_diagrams",
    "reading",
    "p_values",
    "bootstrap",
    "searches",
    "selection",
    "interfaces",
)


def measured(topic):
    for section in import_module(f"benchmarks.{topic}").tables():
        print(section, flush=True)
        yield section


def rewrite(topic):
    """Replace one topic's sections, so that an interrupted run keeps what it has measured."""
    text = "\n".join(measured(topic))
    _, *pieces = re.split(r"\n<!-- (\w+) -->\n\n", PAGE.read_text("utf-8"))
    topics = dict(zip(pieces[::2], pieces[1::2], strict=True)) | {topic: text}
    body = "".join(f"\n<!-- {name} -->\n\n{topics[name]}" for name in TOPICS if name in topics)
    PAGE.write_text(heading() + body, encoding="utf-8")


def heading():
    libraries = ", ".join(f"{name} {version(name)}" for name in ("python-flint", "numpy", "sympy"))
    return (
        "# Benchmarks\n\n"
        'In a clone on Linux, `pip install ".[benchmarks]"` and then `python -m benchmarks` rewrites this page.'
        " Name topics, which are the modules of `benchmarks/`, to measure only those."
        " Times are CPU time unless a section says otherwise, and both sides of a ratio come from the same run.\n\n"
        f"Measured on {platform.machine()} {platform.system()} with {os.cpu_count()} cores, Python"
        f" {platform.python_version()}, {libraries}.\n"
    )


if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(TOPICS):
        sys.exit(f"no such topic: {', '.join(sorted(unknown))}; choose from {', '.join(TOPICS)}")
    for topic in sys.argv[1:] or TOPICS:
        rewrite(topic)
