"""The share of random models on which each question is answered with a proof."""

import random
import signal
from collections import Counter
from itertools import combinations

import rdag_exact as rd

from .timing import table

SIZES = 5, 10, 20, 50
DRAWS = 10
SECONDS = 5


def coloured(rng, members, prefix):
    """About two members share each colour."""
    return {member: f"{prefix}{rng.randrange(max(len(members) // 2, 1))}" for member in members}


def random_pairs(rng, size, count):
    return rng.sample(list(combinations(range(size), 2)), count)


def linked(rng, size):
    while True:
        model = rd.RDAG(coloured(rng, range(size), "s"), coloured(rng, random_pairs(rng, size, 3 * size // 2), "t"))
        if not rd.is_compatible(model):
            return model


def compatible(rng, size):
    model = linked(rng, size)
    edges = {(j, i): t + model.vertex_colours[i] for (j, i), t in model.edge_colours.items()}
    return rd.RDAG(model.vertex_colours, edges)


def undirected(rng, size):
    return linked(rng, size).to_rcon()


def diagram(rng, size):
    """Edges point either way, so there may be cycles."""
    edges = [pair[:: rng.choice((1, -1))] for pair in random_pairs(rng, size, size)]
    covariances = random_pairs(rng, size, size // 4)
    return rd.PathDiagram(coloured(rng, range(size), "s"), coloured(rng, edges, "t"), coloured(rng, covariances, "c"))


def certified(result):
    assert not result.proved or result.certificate is None or rd.verify(result.certificate), result
    return result.proved


def thresholds(model, sample):
    result = rd.thresholds(model)
    values = [result.to_dict().get(name, 0) for name in ("weak", "existence", "uniqueness", "bounded")]
    return certified(result) and None not in values


def results_table(model, sample):
    fit = rd.mle(model, sample)
    return bool(fit.table().to_csv()) and fit.proved


def identifiability(model, sample):
    result = rd.identifiability(model)
    return certified(result) and not result.open


def membership(model, sample):
    assert rd.is_member(model, covariance=rd.random_parameters(model, seed=0).covariance)
    return True


QUESTIONS = {
    "`thresholds`": thresholds,
    "`mle`": lambda model, sample: certified(rd.mle(model, sample)),
    "`fit.table`": results_table,
    "`lrt`, exact p-value": lambda model, sample: rd.lrt(model, sample).p_value is not None,
    "`ml_degree`": lambda model, sample: rd.ml_degree(model).proved,
    "`identifiability`": identifiability,
    "`is_member`": membership,
    "`is_submodel`": lambda model, sample: certified(rd.is_submodel(model, model.uncoloured())),
    "`is_independent`": lambda model, sample: certified(rd.is_independent(model, 0, 1, given=[2, 3])),
    "`is_faithful`": lambda model, sample: certified(rd.is_faithful(model)),
    "`equivalent_models`": lambda model, sample: certified(rd.equivalent_models(model)),
}
KINDS = {"compatible DAG": compatible, "linked DAG": linked, "RCON": undirected, "path diagram": diagram}


def too_slow(*_):
    raise KeyboardInterrupt


def outcome(question, model, sample):
    signal.signal(signal.SIGVTALRM, too_slow)
    signal.setitimer(signal.ITIMER_VIRTUAL, SECONDS)
    try:
        return "proved" if question(model, sample) else "unknown"
    except rd.UndecidedError:
        return "unknown"
    except (rd.LimitError, KeyboardInterrupt):
        return "refused"
    except rd.NotApplicableError:
        return "no meaning"
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def cell(question, cases):
    counts = Counter(outcome(question, *case) for case in cases)
    if counts["no meaning"] == len(cases):
        return "–"
    return " / ".join(map(str, [counts["proved"], counts["unknown"], counts["refused"] + counts["no meaning"]]))


def rows(kind):
    cases = {}
    for size in SIZES:
        rng = random.Random(f"{kind} {size}")
        models = [KINDS[kind](rng, size) for _ in range(DRAWS)]
        cases[size] = [(model, rd.simulate(model, 5 * size, seed=seed)) for seed, model in enumerate(models)]
    for name, question in QUESTIONS.items():
        cells = [cell(question, cases[size]) for size in SIZES]
        if set(cells) != {"–"}:
            yield kind, name, *cells


def tables():
    yield table(
        "Coverage",
        f"Of {DRAWS} random models on m vertices, the numbers that are **proved / unknown / refused**. A model has 3m/2"
        " edges; a path diagram has m, which may form cycles, and m/4 bidirected ones. About two members share each"
        " colour, and the data are 5m observations from the model. *Unknown* is any answer that falls short of a full"
        " proof: bounds that do not meet, a best optimum found, a χ² p-value, a count modulo a prime. A call that takes"
        f" over {SECONDS} s, with the check of its certificate, counts as refused. `lrt` tests against the saturated"
        " model, `is_member` gets a point of the model, and `is_submodel` compares with the graph without colours."
        " A question that has no meaning for a kind has no row. The command is `python -m benchmarks coverage`.",
        ("kind", "question", *(f"m = {size}" for size in SIZES)),
        (row for kind in KINDS for row in rows(kind)),
    )
