"""Test a claim on every small model, and on random larger ones."""

from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Executor
from contextlib import closing
from functools import partial
from random import Random
from typing import Any, TypeAlias, Unpack

from rdag_exact.errors import ArgumentError, LimitError, UndecidedError
from rdag_exact.errors.arguments import brief, instance, whole_number
from rdag_exact.errors.limits import ENUMERATED_VERTICES, LISTED, more_work
from rdag_exact.running.runner import Folder, Result, Runner
from rdag_exact.search.enumeration.frames import Coded, decoded
from rdag_exact.search.enumeration.restrictions import RestrictionKeywords, Restrictions, vertices_text
from rdag_exact.search.enumeration.shards import Shard, all_shards, job_size, shard_rows
from rdag_exact.search.user_functions import checked_function, holds

from .random_models import drawn, shrunk
from .search_results import Checked, CounterexampleSearch

Claim: TypeAlias = Callable[[Any], Any]

_TRIALS_A_SHARD = 100
# Follows a model in the result of a shard if the claim was neither true nor false there.
_UNDECIDED = "undecided"


def find_counterexample(
    claim: Claim,
    max_vertices: int,
    *,
    exhaustive_up_to: int | None = None,
    trials: int = 10_000,
    seed: int = 0,
    workers: int | None = None,
    executor: Executor | None = None,
    checkpoint: Folder = None,
    insist: bool = False,
    progress: bool = True,
    **restrictions: Unpack[RestrictionKeywords],
) -> CounterexampleSearch:
    """Find a model on which a claim fails, with the fewest vertices and then the fewest edges.

    Sizes past the exhaustive range are sampled at random, and what is found there is shrunk. The result says which
    of the two happened.

    Parameters
    ----------
    claim : callable
        Takes a model and returns whether the claim holds. Unless ``labelled``, it sees one model of each isomorphism
        class, so it must not depend on labels.
        ``None``, a list of truth values, a value that is always true
        and a `Verdict` that rests on chance are refused. A model on which it raises `UndecidedError` is set aside.
    max_vertices : int
    exhaustive_up_to : int, optional
        The end of the exhaustive range. By default it ends before the first size with over ten million models: at
        five vertices if there are no restrictions.
    trials, seed : int
        The number of random models to draw, and their seed.
    workers, executor, checkpoint, progress
        As for `census`. The result does not depend on them.
    insist : bool
        Search exhaustively whatever the number of models.
    **restrictions
        As for `all_models`.

    Examples
    --------
    >>> import rdag_exact as rd
    >>> found = rd.find_counterexample(lambda g: rd.is_group(g) or not rd.equals_rcon(g), max_vertices=4)
    >>> found.model, found.smallest
    (RDAG.parse('s1: 1; s2: 2; s3: 3; t1: 2 -> 1; t2: 3 -> 2'), True)
    """
    claim, checked = checked_function("claim", claim), Restrictions.read(restrictions)
    sizes = _sizes(max_vertices, checked)
    LISTED.check(sizes[-1] ** 3, f"the steps in shrinking a random model on {brief(sizes[-1])} vertices")
    trials, seed = whole_number("trials", trials, 1), whole_number("seed", seed)
    if trials >= 2**40 or seed >= 2**256:
        raise ArgumentError("trials must be below 2^40, and seed below 2^256")
    end = sizes[-1] if exhaustive_up_to is None else min(whole_number("exhaustive_up_to", exhaustive_up_to), sizes[-1])
    demanded = instance("insist", insist, bool) or exhaustive_up_to is not None
    if checked.rules.cyclic and sizes[-1] > min(end, ENUMERATED_VERTICES.most):
        raise ArgumentError(
            f"the space 'symmetry' is only searched exhaustively, up to {ENUMERATED_VERTICES.most} vertices"
        )
    if demanded and end in sizes:
        job_size(end, checked, one_by_one=True, insist=insist)
    exhausted: dict[int, int] = {}
    undecided: list[Coded] = []

    def result(found: Coded | None, *covered: Any) -> CounterexampleSearch:
        model, set_aside = found and decoded(found, checked), tuple(decoded(coded, checked) for coded in undecided)
        return CounterexampleSearch(model, Checked(checked.words(), exhausted, *covered), set_aside)

    with Runner(workers, executor, progress) as runner:
        job = f"a search of the {checked.words()} on up to {vertices_text(sizes[-1])}"
        runner.keep_in(checkpoint, job, *checked.identity(), claim, end, demanded, trials, seed)
        for size in range(sizes[0], min(end, ENUMERATED_VERTICES.most) + 1):
            try:
                # More work on each model must not move the end of the default range.
                with more_work(1):
                    models = job_size(size, checked, one_by_one=True, insist=demanded)
            except LimitError:
                break
            task, shards = partial(_failures, claim, first_only=True), all_shards(size, checked, one_by_one=True)
            tested, found = _first(runner.results(vertices_text(size), task, shards, models), undecided)
            if found:
                return result(found, (size, tested))
            exhausted[size] = tested
        if not (sampled := sizes[len(exhausted) :]):
            return result(None)
        batches = (range(start, min(start + _TRIALS_A_SHARD, trials)) for start in range(0, trials, _TRIALS_A_SHARD))
        task = partial(_random_failure, claim, checked, sampled, seed)
        draws, found = _first(runner.results("random search", task, batches, trials), undecided)
    return result(found, None, sampled, draws, seed)


def all_counterexamples(
    claim: Claim,
    max_vertices: int,
    *,
    workers: int | None = None,
    executor: Executor | None = None,
    checkpoint: Folder = None,
    progress: bool = True,
    **restrictions: Unpack[RestrictionKeywords],
) -> Generator[Any, None, None]:
    """Yield every model on which a claim fails, lazily: fewest vertices first, then in the order of `all_models`.

    The search is always exhaustive, and goes only as far as the iterator is advanced, so no size is refused for its
    number of models. If the claim was undecided on some, the iterator ends by raising `UndecidedError`.

    Parameters
    ----------
    claim, max_vertices, workers, executor, checkpoint, progress, **restrictions
        As for `find_counterexample`.
    """
    claim, checked = checked_function("claim", claim), Restrictions.read(restrictions)
    sizes = _sizes(max_vertices, checked)
    ENUMERATED_VERTICES.check(sizes[-1])
    runner = Runner(workers, executor, progress)
    job = f"a list of counterexamples among the {checked.words()} on up to {vertices_text(sizes[-1])}"
    runner.keep_in(checkpoint, job, *checked.identity(), claim)

    def failures() -> Generator[Any, None, None]:
        task = partial(_failures, claim, first_only=False)
        undecided: list[Coded] = []
        with runner:
            for size in sizes:
                shards = all_shards(size, checked, one_by_one=True)
                total = job_size(size, checked, one_by_one=True, insist=True)
                with closing(runner.results(vertices_text(size), task, shards, total)) as results:
                    for _, found in results:
                        yield from (decoded(coded, checked) for coded in _decided(found, undecided))
        if undecided:
            first = decoded(undecided[0], checked)
            raise UndecidedError(f"the claim is undecided on {len(undecided):,} of the models, first on {first!r}")

    return failures()


def _sizes(max_vertices: int, restrictions: Restrictions) -> range:
    most = whole_number("max_vertices", max_vertices, 1)
    if restrictions.dag is None:
        return range(1, most + 1)
    size = len(restrictions.labels)
    if most < size:
        raise ArgumentError(f"max_vertices is {most}, but the given graph has {size}")
    return range(size, size + 1)


def _decided(found: Iterable[Any], undecided: list[Coded]) -> list[Coded]:
    """Return the counterexamples in the result of a shard, and add its other models to ``undecided``."""
    undecided += [coded[:-1] for coded in found if coded[-1] == _UNDECIDED]
    return [coded for coded in found if coded[-1] != _UNDECIDED]


def _first(results: Generator[Result, None, None], undecided: list[Coded]) -> tuple[int, Coded | None]:
    """Return the number of models tested up to the first failure, and that failure."""
    tested = 0
    with closing(results):
        for count, found in results:
            tested += count
            if failures := _decided(found, undecided):
                return tested, failures[0]
    return tested, None


def _failures(claim: Claim, shard: Shard, *, first_only: bool) -> Result:
    tested, found = 0, []
    for frame, rows in shard_rows(shard):
        for place, model in enumerate(frame.models(rows)):
            if not (truth := holds(claim, model)):
                coded = frame.coded(rows[place].tolist())
                found.append((*coded, _UNDECIDED) if truth is None else coded)
                if first_only and truth is False:
                    return tested + place + 1, tuple(found)
        tested += len(rows)
    return tested, tuple(found)


def _random_failure(claim: Claim, restrictions: Restrictions, sizes: range, seed: int, trials: range) -> Result:
    def truth(coded: Coded) -> bool | None:
        return holds(claim, decoded(coded, restrictions))

    tested, undecided = 0, []
    for coded in filter(None, (drawn(Random(f"{seed} {trial}"), sizes, restrictions) for trial in trials)):
        tested += 1
        if (answer := truth(coded)) is None:
            undecided.append((*coded, _UNDECIDED))
        elif not answer:
            return tested, (*undecided, shrunk(coded, lambda smaller: truth(smaller) is False, restrictions))
    return tested, tuple(undecided)
