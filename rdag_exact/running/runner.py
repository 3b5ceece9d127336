"""Run shards here, on all cores or on a user's executor, and hand back their results in order."""

from __future__ import annotations

import os
import pickle
import signal
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from threading import Thread
from time import monotonic, sleep
from typing import Any, Self, TypeAlias

from rdag_exact.errors import ArgumentError, RdagError
from rdag_exact.errors.arguments import brief, instance, whole_number

from .checkpoints import Checkpoint
from .fingerprints import fingerprint
from .parcels import Parcel, UnsentError, check_opens
from .progress import progress_bar

Folder: TypeAlias = str | os.PathLike[str] | None
# A task takes a shard and returns the number of models in it and plain data about them.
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
        self._pool: Any = None
        self._checkpoint: Checkpoint | None = None

    def keep_in(self, folder: Folder, description: str, *identity: object) -> None:
        """Store results in a folder, if there is one. ``identity`` is whatever else they depend on."""
        if folder is not None:
            self._checkpoint = Checkpoint(folder, description, fingerprint((description, identity)))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool is not None:
            self._pool.shutdown(kill_workers=True)

    def results(
        self, stage: str, task: Task, shards: Iterable[Any], total: int | None
    ) -> Generator[Result, None, None]:
        """Yield each shard's result in the order of the shards, whatever order they finish in."""
        waiting: dict[int, Result | Future[Result]] = {}
        turn = 0
        with progress_bar(total, stage, "models", shown=self._progress) as advance:
            finished = self._as_finished(stage, task, shards, total)
            try:
                for place, result in finished:
                    waiting[place] = result
                    advance(0 if isinstance(result, Future) else result[0])
                    while turn in waiting:
                        result = waiting.pop(turn)
                        turn += 1
                        yield _result(result) if isinstance(result, Future) else result
            finally:
                finished.close()

    def _as_finished(
        self, stage: str, task: Task, shards: Iterable[Any], total: int | None
    ) -> Generator[tuple[int, Result | Future[Result]], None, None]:
        """Yield places with results. A failure comes as its future, so that it is raised only in its turn."""
        running: dict[Future[Result], tuple[int, Any]] = {}
        parcel = Parcel(task)

        def kept(place: int, shard: Any, result: Result) -> Result:
            if self._checkpoint:
                self._checkpoint.save(_name(stage, place), shard, result)
            return result

        def collect(most: int) -> Iterable[tuple[int, Result | Future[Result]]]:
            while len(running) > most:
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    place, shard = running.pop(future)
                    yield place, future if future.exception() else kept(place, shard, _result(future))

        seconds, computed, left = 0.0, 0, total
        try:
            for place, shard in enumerate(shards):
                result = self._checkpoint.load(_name(stage, place), shard) if self._checkpoint else None
                if result is None:
                    pays = seconds > _SECONDS_ALONE and (
                        left is None or seconds * left > _SECONDS_WORTH_SHARING * computed
                    )
                    if executor := self._executor_for(parcel, pays):
                        running[_submit(executor, parcel, shard)] = place, shard
                        yield from collect(self._in_flight - 1)
                        continue
                    start = monotonic()
                    result = kept(place, shard, task(shard))
                    seconds, computed = seconds + monotonic() - start, computed + result[0]
                left = None if left is None else left - result[0]
                yield place, result
            yield from collect(0)
        finally:
            for future in running:
                future.cancel()

    def _executor_for(self, parcel: Parcel, pays: bool) -> Executor | None:
        if self._executor is not None or self._workers == 1 or (self._workers is None and not pays):
            return self._executor
        import loky

        asked, self._workers = self._workers is not None, min(self._workers or loky.cpu_count(), loky.cpu_count())
        if self._workers > 1:
            self._pool = loky.ProcessPoolExecutor(
                self._workers, initializer=_follow_parent, initargs=(os.getpid(),), env={"OPENBLAS_NUM_THREADS": "1"}
            )
            try:
                _result(self._pool.submit(check_opens, parcel.content))
                self._executor, self._in_flight = self._pool, 3 * self._workers
            except UnsentError:
                if asked:
                    raise
                # Nobody asked for other processes, so a function that cannot run there runs here.
                self._workers = 1
        return self._executor


def _name(stage: str, place: int) -> str:
    return f"{stage.replace(' ', '-')}-{place:06}"


def _submit(executor: Executor, parcel: Parcel, shard: Any) -> Future[Result]:
    try:
        return executor.submit(_call, parcel, shard)
    except BrokenExecutor as error:
        raise _lost(error) from error
    except RuntimeError as error:
        raise ArgumentError(f"the executor takes no work: {error}") from error
    except TypeError:
        # Dask pickles at once, and hides why that failed. Pickling again raises the cause.
        pickle.dumps(parcel)
        raise


def _call(task: Task, shard: Any) -> Result:
    return task(shard)


def _result(future: Future[Result]) -> Result:
    try:
        return future.result()
    except BrokenExecutor as error:
        raise _lost(error) from error


def _lost(error: BrokenExecutor) -> RdagError:
    return RdagError(f"a worker died ({type(error).__name__}); with a checkpoint folder, running again resumes the job")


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
