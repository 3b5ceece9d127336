"""What the benchmarks share. Each module beside this one has a function `tables()` that yields Markdown."""

import statistics
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any


def cpu_time(run: Callable[..., Any], *arguments: Any) -> tuple[float, Any]:
    """Return the CPU seconds of one call, and its result."""
    start = time.process_time()
    result = run(*arguments)
    return time.process_time() - start, result


def median_time(run: Callable[[], Any], repeats: int = 5) -> float:
    """Return the median CPU seconds of several calls. Each call must build its own input, so that no cache helps."""
    return statistics.median(cpu_time(run)[0] for _ in range(repeats))


def peak_megabytes() -> int:
    """Return this process's peak memory on Linux. `getrusage` would count the parent's too."""
    return int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) // 1024


def duration(seconds: float) -> str:
    """Return a time in a readable unit."""
    return f"{seconds:,.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def ratio(value: float) -> str:
    """Return a ratio with about three digits."""
    return f"{value:,.0f}×" if value >= 100 else f"{value:.3g}×"


def table(title: str, method: str, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    """Return a section of the benchmark page."""
    lines = [header, ["---"] * len(header), *rows]
    return f"## {title}\n\n{method}\n\n" + "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)


def comparison(title: str, method: str, baseline: str, timings: Iterable[tuple[str, float, float]]) -> str:
    """Return a section from (workload, baseline seconds, our seconds), with the geometric mean of the ratios."""
    timings = list(timings)
    rows = [(name, duration(theirs), duration(ours), ratio(theirs / ours)) for name, theirs, ours in timings]
    mean = statistics.geometric_mean(theirs / ours for _, theirs, ours in timings)
    if len(rows) > 1:
        rows.append(("**geometric mean**", "", "", f"**{ratio(mean)}**"))
    return table(title, method, ("workload", baseline, "rdag_exact", "ratio"), rows)
