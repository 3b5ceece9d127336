"""Check the MLE of any colouring of a DAG: eliminate what is linear exactly, and bound the rest by `Expansion`."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from flint import fmpq, fmpq_mat

from rdag_exact.algebra.precision import working_precision

from .estimate import TOP, Gram, Vector, read_grams, read_vector, squared_length
from .linked_bounds import Expansion, Form
from .reading import Allowance, Model, fields, integer, rational, require

_MOST_STEPS = 100_000_000
_MOST_BITS = 50_000
_LOGARITHM_BITS = 224


def check(model: Model, claim: Any, evidence: Any) -> str:
    """Return what the evidence proves, or raise `Rejected`."""
    kind, data, coefficients, variances, directions = fields(
        claim, "linked_mle", "data", "coefficients", "variances", "directions"
    )
    (groups,) = fields(evidence, "groups")
    require(isinstance(directions, list) and isinstance(groups, list), "the directions and the groups must be lists")
    require(
        kind == ("family" if directions else "unique"), "linked_mle must be family with directions, and else unique"
    )
    grams, n, sample = read_grams(model, data)
    allowance, sizes = Allowance(_MOST_STEPS), Counter(model.vertex_colours)
    free = _free_colours(model, grams, directions, allowance)
    uses = Counter(t for gram in grams for t in gram)

    # From here on the unknowns are minus the coefficients, so that each residual is zᵀGz with 1 on the top row.
    forms: dict[int, Form] = {}
    functions: dict[int, Vector] = {t: {} for t in free}
    residuals: dict[int, tuple[fmpq, fmpq]] = {}
    for s, whole in enumerate(grams):
        gram = {t: {u: x for u, x in row.items() if u not in free} for t, row in whole.items() if t not in free}
        private = {t for t in gram if t != TOP and uses[t] == 1}
        solved, rest = _eliminated(gram, private, allowance)
        require(len(solved) == len(private), "the data leave a coefficient free that no direction moves")
        functions |= solved
        support = sorted(t for t in rest if t != TOP and rest[t].get(t))
        minimum = (_eliminated(gram, set(gram) - {TOP}, allowance)[1] if support else rest)[TOP][TOP]
        require(minimum > 0, "a vertex colour can be fitted with a residual of zero")
        if support:
            allowance.spend(len(support) ** 2)
            matrix, scale = fmpq_mat(
                [[rest[t].get(u, 0) for u in (*support, TOP)] for t in (*support, TOP)]
            ).numer_denom()
            forms[s] = Form(tuple(support), tuple(map(tuple, matrix.tolist())), sizes[s], minimum * scale)
        residuals[s] = minimum, fmpq(0)

    # Each value with a bound on its error.
    unknowns, colours_of = {TOP: (fmpq(1), fmpq(0))}, _holders({s: form.support for s, form in forms.items()})
    for group in groups:
        given, bits, root, well, tree = fields(group, "centre", "bits", "root", "well", "tree")
        centre = dict(sorted(read_vector(model, given).items()))
        require(centre and all(t in colours_of and t not in unknowns for t in centre), "a centre has a wrong colour")
        place, colours = {t: k for k, t in enumerate(centre)}, sorted({s for t in centre for s in colours_of[t]})
        require(all(t in place for s in colours for t in forms[s].support), "a group leaves out a linked coefficient")
        own = [forms[s]._replace(support=tuple(map(place.__getitem__, forms[s].support))) for s in colours]
        allowance.spend(len(centre) * sum(x.height_bits() for x in centre.values()) // 32)
        expansion = Expansion(own, [-x for x in centre.values()], integer(bits, 64, _MOST_BITS), allowance)
        with working_precision(_LOGARITHM_BITS):
            require(expansion.proves(root, well, tree), "the boxes do not prove one global maximum near the centre")
        for (t, x), unit in zip(centre.items(), expansion.units, strict=True):
            unknowns[t], functions[t] = (-x, expansion.distance * unit), {t: fmpq(-1)}
        for s, form, residual in zip(colours, own, expansion.residuals, strict=True):
            value = residual / form.minimum * residuals[s][0]
            residuals[s] = value, 3 * len(form.support) * expansion.distance * value

    require(len(functions) == len(model.edge_colour_names), "a shared coefficient is in no group and no direction")
    require(
        isinstance(coefficients, list) and len(coefficients) == len(functions), "each edge colour needs an interval"
    )
    for t, interval in enumerate(coefficients):
        terms = [(weight * unknowns[u][0], abs(weight) * unknowns[u][1]) for u, weight in functions[t].items()]
        _require_within(sum(x for x, _ in terms), sum(error for _, error in terms), interval)
    require(isinstance(variances, list) and len(variances) == len(grams), "each vertex colour needs an interval")
    for s, interval in enumerate(variances):
        value, error = residuals[s]
        _require_within(value / (sizes[s] * n), error / (sizes[s] * n), interval)
    if not directions:
        return (
            f"For {sample}, the MLE exists, is unique, and has its coefficients and variances in the stated intervals."
        )
    return (
        f"For {sample}, the MLEs are exactly one point in the stated intervals, with any combination of the "
        f"{len(directions)} stated directions, which are independent, added to its coefficients."
    )


def _free_colours(model: Model, grams: list[Gram], directions: list[Any], allowance: Allowance) -> set[int]:
    """Return the first colour of each direction, which only it moves. No direction may change a residual."""
    vectors = [read_vector(model, direction) for direction in directions]
    free, colours_of = {direction[0][0] for direction in directions}, _holders(dict(enumerate(grams)))
    require(len(free) == len(vectors), "two directions start with one colour")
    for vector in vectors:
        require(
            [t for t, x in vector.items() if x and t in free] == [next(iter(vector))], "a free colour is not its own"
        )
        touched = {s for t in vector for s in colours_of[t]}
        allowance.spend(len(vector) * sum(len(grams[s]) for s in touched))
        require(all(squared_length(grams[s], vector) == 0 for s in touched), "a direction changes a residual")
    return free


def _holders(members: dict[int, Any]) -> dict[int, list[int]]:
    holders: dict[int, list[int]] = {}
    for s, own in members.items():
        for t in own:
            holders.setdefault(t, []).append(s)
    return holders


def _eliminated(gram: Gram, chosen: set[int], allowance: Allowance) -> tuple[dict[int, Vector], Gram]:
    """Project the other rows of M onto the chosen ones: return the weights of a basis, and the Schur complement."""
    solved: dict[int, Vector] = {}
    rest = {t: {u: x for u, x in row.items() if u not in chosen} for t, row in gram.items() if t not in chosen}
    for block in _blocks(gram, chosen):
        others = sorted({u for t in block for u in gram[t]} - chosen)
        bits = max(x.height_bits() for t in block for x in gram[t].values())
        size = len(block) * (len(block) + len(others))
        allowance.spend(size * (5 + (len(block) + len(others)) * bits * (500 + bits) // 500_000))
        reduced, rank = fmpq_mat([[gram[t].get(u, 0) for u in block + others] for t in block]).rref()
        rows = {block[next(k for k, x in enumerate(row) if x)]: row[len(block) :] for row in reduced.tolist()[:rank]}
        solved |= {t: {u: x for u, x in zip(others, row, strict=True) if x} for t, row in rows.items()}
        if rows:
            explained = fmpq_mat([[gram[t].get(u, 0) for t in rows] for u in others]) * fmpq_mat(list(rows.values()))
            for t, row in zip(others, explained.tolist(), strict=True):
                rest[t] |= {u: rest[t].get(u, 0) - x for u, x in zip(others, row, strict=True)}
    return solved, rest


def _blocks(gram: Gram, chosen: set[int]) -> Iterator[list[int]]:
    """Split the chosen rows into sets that are orthogonal to each other."""
    unseen = set(chosen)
    while unseen:
        block = [unseen.pop()]
        for t in block:
            block += (reached := [u for u in gram[t] if u in unseen])
            unseen.difference_update(reached)
        yield sorted(block)


def _require_within(value: Any, error: Any, interval: Any) -> None:
    require(isinstance(interval, list) and len(interval) == 2, "an interval must be a list of two numbers")
    low, high = map(rational, interval)
    require(low <= value - error and value + error <= high, "an interval is not proved to hold its value")
