import io
import json
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial

import psutil
import pytest

import rdag_exact as rd
from rdag_exact.errors.limits import WORK_FACTOR
from rdag_exact.running import progress, runner

COLUMNS = {"sources": lambda g: (sum(not g.parents(v) for v in g.vertices), "of", 4)}


def census(**keywords):
    return rd.census(4, columns=COLUMNS, **keywords)


class Counting(Executor):
    """Runs each shard at once, and is interrupted after a number of them."""

    def __init__(self, most=None):
        self.calls, self.most = 0, most

    def submit(self, function, *arguments):
        if self.calls == self.most:
            raise KeyboardInterrupt
        self.calls += 1
        future = Future()
        future.set_result(function(*arguments))
        return future


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_lambdas_run_on_any_executor_with_one_result():
    wanted = census(workers=1)
    assert census(workers=2) == wanted
    with ThreadPoolExecutor(3) as threads:
        assert census(executor=threads) == wanted
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as processes:
        assert census(executor=processes) == wanted


def test_more_work_reaches_other_threads_and_processes():
    columns = {"factor": lambda g: rd.errors.limits.WORK_FACTOR.get()}
    with ThreadPoolExecutor(1) as threads, rd.more_work(7):
        for where in ({"executor": threads}, {"workers": 2}):
            assert rd.census(2, columns=columns, **where).counts("factor") == {(7,): 4}
    assert WORK_FACTOR.get() == 1


def test_a_search_does_not_depend_on_which_shard_finishes_first():
    def claim(model):
        if len(model.edges) == 6:
            raise ValueError("past the first counterexample, so never seen")
        return len(model.edges) < 5

    with ThreadPoolExecutor(8) as threads:
        assert rd.find_counterexample(claim, 4, executor=threads) == rd.find_counterexample(claim, 4, workers=1)


@pytest.mark.skipif(os.cpu_count() < 2, reason="needs two cores")
def test_a_long_job_moves_to_other_processes_unless_it_cannot(monkeypatch):
    monkeypatch.setattr(runner, "_SECONDS_ALONE", 0)
    monkeypatch.setattr(runner, "_SECONDS_WORTH_SHARING", 0)
    assert len(rd.census(4, columns={"pid": lambda g: os.getpid()}).counts("pid")) > 1
    lock = threading.Lock()
    columns = {"pid": lambda g: lock and os.getpid()}
    assert rd.census(4, columns=columns).counts("pid") == {(os.getpid(),): 3085}
    with pytest.raises(rd.ArgumentError, match="use workers=1"):
        rd.census(4, workers=2, columns=columns)


class Unopenable:
    def __call__(self, model):
        return os.getpid()

    def __reduce__(self):
        return int, ("no number",)


@pytest.mark.skipif(os.cpu_count() < 2, reason="needs two cores")
def test_a_function_that_workers_cannot_load_stays_here_unless_workers_were_asked_for(monkeypatch):
    monkeypatch.setattr(runner, "_SECONDS_ALONE", 0)
    monkeypatch.setattr(runner, "_SECONDS_WORTH_SHARING", 0)
    assert rd.census(4, columns={"pid": Unopenable()}).counts("pid") == {(os.getpid(),): 3085}
    with pytest.raises(rd.ArgumentError, match=r"no number.*use workers=1"):
        rd.census(4, workers=2, columns={"pid": Unopenable()})


def test_an_executor_that_was_shut_down_is_refused():
    with ThreadPoolExecutor(1) as closed:
        pass
    with pytest.raises(rd.ArgumentError, match="takes no work"):
        rd.census(2, executor=closed)


def test_an_interrupted_job_resumes_without_repeating_work(tmp_path):
    whole, rest, none = Counting(), Counting(), Counting()
    wanted = census(executor=whole)
    with pytest.raises(KeyboardInterrupt):
        census(executor=Counting(4), workers=1, checkpoint=tmp_path)
    kept = len(list(tmp_path.glob("census-*.json")))
    assert census(executor=rest, checkpoint=tmp_path) == wanted
    assert kept >= 2
    assert rest.calls == whole.calls - kept
    assert census(executor=none, checkpoint=tmp_path) == wanted
    assert none.calls == 0


def test_a_search_resumes(tmp_path):
    run = partial(rd.find_counterexample, lambda g: len(g.edges) < 9, 8, exhaustive_up_to=3, checkpoint=tmp_path)
    again = Counting(0)
    assert run(workers=1, trials=100) == run(executor=again, trials=100)
    with pytest.raises(rd.ArgumentError, match="another job"):
        run(trials=100, seed=1)


@pytest.mark.parametrize(
    "other",
    [
        {"vertices": 2},
        {"connected": True},
        {"columns": {"x": lambda g: len(g.edges) > 2}},
        {"columns": {"y": lambda g: len(g.edges) > 1}},
        {"columns": None},
    ],
)
def test_the_checkpoint_of_another_job_is_refused(tmp_path, other):
    job = {"vertices": 3, "columns": {"x": lambda g: len(g.edges) > 1}, "checkpoint": tmp_path}
    rd.census(**job)
    with pytest.raises(rd.ArgumentError, match="another job"):
        rd.census(**(job | other))


def test_damaged_and_foreign_files_are_refused(tmp_path):
    (tmp_path / "thesis.tex").write_text("mine")
    for folder in (tmp_path, tmp_path / "thesis.tex", 3):
        with pytest.raises(rd.ArgumentError):
            rd.census(2, checkpoint=folder)
    folder = tmp_path / "run"
    wanted = census(checkpoint=folder)
    first, second = sorted(folder.glob("census-*.json"))[:2]
    stored = json.loads(first.read_text())
    stored["result"][1][0][1] += 1
    for text in (json.dumps(stored), second.read_text(), "{", "[1]"):
        first.write_text(text)
        with pytest.raises(rd.ArgumentError, match=f"{first.name} is damaged"):
            census(checkpoint=folder)
    first.unlink()
    assert census(checkpoint=folder) == wanted


def test_a_bar_shows_only_on_a_long_run_in_a_terminal(monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    for stream, quiet, shown, wanted in [
        (Terminal(), 0, True, True),
        (Terminal(), 0, False, False),
        (Terminal(), 1000, True, False),
        (io.StringIO(), 0, True, False),
    ]:
        monkeypatch.setattr(sys, "stderr", stream)
        monkeypatch.delitem(sys.modules, "ipykernel", raising=False)
        monkeypatch.setattr(progress, "QUIET_SECONDS", quiet)
        rd.census(3, progress=shown)
        assert ("/45" in stream.getvalue()) == wanted


def test_a_short_job_builds_no_bar(monkeypatch):
    monkeypatch.setattr(progress, "_bar", None)
    assert rd.census(2).total == 4


@pytest.mark.slow
@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
@pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
def test_the_command_stops_and_resumes(tmp_path, stop):
    program = "from rdag_exact.cli.main import main; main()"
    command = [sys.executable, "-c", program, "census", "5", "--json", "--workers=2", f"--checkpoint={tmp_path}"]
    restore = partial(signal.signal, signal.SIGINT, signal.default_int_handler)
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, preexec_fn=restore) as process:
        wait_for(lambda: len(list(tmp_path.glob("census-*"))) >= 3)
        workers = psutil.Process(process.pid).children()
        process.send_signal(signal.Signals[stop])
        assert process.wait(timeout=10) != 0
    wait_for(lambda: not any(worker.is_running() and worker.status() != psutil.STATUS_ZOMBIE for worker in workers))
    resumed = subprocess.run(command, capture_output=True, text=True, check=True)
    assert json.loads(resumed.stdout) == json.loads(rd.census(5, workers=1).table().to_json())


@pytest.mark.slow
def test_a_dask_cluster_gives_the_same_census_although_a_worker_is_lost(tmp_path, rdag):
    from distributed import Client, LocalCluster

    marker = tmp_path / "lost"

    def dies_once(model):
        if len(model.edges) == 5 and not marker.exists():
            marker.write_text(str(os.getpid()))
            os._exit(1)
        return model.dimension

    local = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": None, "local_directory": str(tmp_path)}
    # Dask serves its health routes even without a dashboard.
    routes = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, scheduler_kwargs=routes, **local) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        found = rd.census(4, executor=client, columns={"dimension": dies_once})
        assert int(marker.read_text()) != os.getpid()
        assert found == rd.census(4, workers=1, columns={"dimension": lambda g: g.dimension})
        lock = threading.Lock()
        with pytest.raises(rd.ArgumentError, match="cannot be sent"):
            rd.census(2, executor=client, columns={"locked": lambda g: lock.locked()})
        assert rdag("census", 4, "--scheduler", cluster.scheduler_address)[:2] == rdag("census", 4)[:2]
