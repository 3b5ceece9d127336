"""Run shards here, on all cores or on a user's executor, and hand back their results in order."""

import operator
import os
import pickle
import signal
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from functools import partial
from threading import Thread
from time import monotonic, sleep
from typing import Any, Self, TypeAlias

from rdag_exact.errors import ArgumentError, RdagError
from rdag_exact.errors.arguments import brief, instance, whole_number
from rdag_exact.errors.limits import WORK_FACTOR, more_work

from .checkpoints import Checkpoint, shard_name
from .fingerprints import fingerprint
from .parcels import Parcel, UnsentError, check_opens
from .progress import progress_bar

Folder: TypeAlias = str | os.PathLike[str] | None
# A task takes a shard and returns the number of items in it and plain data about them.
Result: TypeAlias = tuple[int, Any]
Task: TypeAlias = Callable[[Any], Result]

# Starting processes takes a fraction of a second, and each then fills its own caches.
_SECONDS_ALONE, _SECONDS_WORTH_SHARING = 1.5, 3.0
_IN_FLIGHT_ON_UNKNOWN_EXECUTOR = 256


class Runner:
    """Where the shards of one job run. Leaving the context stops the processes that it started."""

    def __init__(self, workers: int | None, executor: Any, progress: bool) -> None:
        self._workers = None if workers is None else whole_number("workers", workers, 1)
        self._progress = instance("progress", progress, bool)
        if hasattr(executor, "get_executor"):
            executor = executor.get_executor(pure=False)
        if executor is not None and (isinstance(executor, type) or not hasattr(executor, "submit")):
            raise ArgumentError(
                f"executor must be a concurrent.futures executor or a Dask client, not {brief(executor)}"
            )
        self._executor: Executor | None = executor
        self._in_flight = 2 * self._workers if self._workers else _IN_FLIGHT_ON_UNKNOWN_EXECUTOR
        self._work_factor = WORK_FACTOR.get()
        self._seconds = 0.0  # spent in this process, over all stages
        self._pool: Any = None
        self._checkpoint: Checkpoint | None = None

    def keep_in(self, folder: Folder, description: str, *identity: object) -> None:
        """Store results in a folder, if there is one. ``identity`` is whatever else they depend on."""
        if folder is not None:
            self._checkpoint = Checkpoint(folder, description, fingerprint((description, identity)))

    def has_begun(self, stage: str) -> bool:
        """Whether the checkpoint holds a shard of this stage."""
        return self._checkpoint is not None and self._checkpoint.holds(stage)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool is not None:
            self._pool.shutdown(kill_workers=True)

    def results(
        self,
        stage: str,
        task: Task,
        shards: Iterable[Any],
        total: int | None,
        unit: str = "models",
        *,
        final: Callable[[Result], bool] = bool,
    ) -> Generator[Result, None, None]:
        """Yield each shard's result, or raise its error, in the order of the shards, whatever order they finish in.

        A result that is not ``final`` stays out of the checkpoint, so that its shard is tried again.
        """
        parcel = Parcel(partial(_with_work_factor, self._work_factor, task))
        in_order: deque[Future[Result]] = deque()
        running: dict[Future[Result], tuple[str, Any]] = {}

        def keep(name: str, shard: Any, result: Result) -> Result:
            if self._checkpoint and final(result):
                self._checkpoint.save(name, shard, result)
            return result

        def collect(most_running: int) -> Iterable[Result]:
            while True:
                while in_order and in_order[0] not in running:
                    yield in_order.popleft().result()
                if len(running) <= most_running:
                    return
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    name, shard = running.pop(future)
                    advance(0 if future.exception() else keep(name, shard, future.result())[0])

        seconds, computed, left = 0.0, 0, total or float("inf")
        with progress_bar(total, stage, unit, shown=self._progress) as advance:
            try:
                for place, shard in enumerate(shards):
                    name = shard_name(stage, place)
                    result = self._checkpoint.load(name, shard) if self._checkpoint else None
                    pays = self._seconds > _SECONDS_ALONE and seconds * left > _SECONDS_WORTH_SHARING * computed
                    if result is None and (executor := self._executor_for(parcel, shard, pays)):
                        in_order.append(_submit(executor, parcel, shard))
                        running[in_order[-1]] = name, shard
                    else:
                        if result is None:
                            start = monotonic()
                            result = keep(name, shard, parcel(shard))
                            taken = monotonic() - start
                            seconds, computed = seconds + taken, computed + result[0]
                            self._seconds += taken
                        left -= result[0]
                        advance(result[0])
                        in_order.append(Future())
                        in_order[-1].set_result(result)
                    yield from collect(self._in_flight - 1)
                yield from collect(0)
            except BrokenExecutor as error:
                advice = "with a checkpoint folder, running again resumes the job"
                raise RdagError(f"a worker died ({type(error).__name__}); {advice}") from error
            finally:
                for future in running:
                    future.cancel()

    def _executor_for(self, parcel: Parcel, shard: Any, pays: bool) -> Executor | None:
        if self._executor is not None or self._workers == 1 or (self._workers is None and not pays):
            return self._executor
        import loky

        asked, self._workers = self._workers is not None, min(self._workers or loky.cpu_count(), loky.cpu_count())
        if self._workers > 1:
            self._pool = loky.ProcessPoolExecutor(
                self._workers, initializer=_follow_parent, initargs=(os.getpid(),), env={"OPENBLAS_NUM_THREADS": "1"}
            )
            try:
                # A shard may hold a user's function too.
                pickle.dumps(shard)
                self._pool.submit(check_opens, parcel.content).result()
                self._executor, self._in_flight = self._pool, 3 * self._workers
            except UnsentError:
                if asked:
                    raise
                # Nobody asked for other processes, so a function that cannot run there runs here.
                self._workers = 1
        return self._executor


def _with_work_factor(factor: int, task: Task, shard: Any) -> Result:
    """Other threads and processes do not inherit `more_work`."""
    with more_work(factor):
        return task(shard)


def _submit(executor: Executor, parcel: Parcel, shard: Any) -> Future[Result]:
    try:
        return executor.submit(operator.call, parcel, shard)
    except BrokenExecutor:
        raise
    except RuntimeError as error:
        raise ArgumentError(f"the executor takes no work: {error}") from error
    except TypeError:
        # Dask pickles at once, and hides why that failed. Pickling again raises the cause.
        pickle.dumps(parcel)
        raise


def _follow_parent(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end with it: a worker whose parent was killed would wait for ever."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        while os.getppid() == parent:
            sleep(1)
        os._exit(1)

    # Only POSIX gives an orphan a new parent.
    if os.name == "posix":
        Thread(target=watch, daemon=True).start()
