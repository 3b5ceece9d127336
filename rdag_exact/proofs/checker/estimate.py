"""Check a maximum likelihood estimate from the normal equations (Makam, Reichenbach and Seigal, Theorem 4.4)."""

from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Any, TypeAlias

from flint import fmpq, fmpq_mat, nmod_mat

from .reading import Model, fields, integer, is_compatible, positions, rational, require

TOP = -1
_MOST_STEPS = 30_000_000
_MOST_BLOCK = 3_000
_MOST_EXACT_BLOCK = 100
_LONGEST_PRODUCT = 256
_PRIMES = (2**62 - 57, 2**62 - 87)

# From groups of vertices to the Gram matrix of the sums of their centred observations.
Products: TypeAlias = Callable[[list[list[int]]], list[list[fmpq]]]
# M Mᵀ for one vertex colour, by pairs of edge colours, with TOP for the top row. Absent entries are zero.
Gram: TypeAlias = dict[int, dict[int, fmpq]]
Vector: TypeAlias = dict[int, fmpq]


def check(model: Model, claim: Any, evidence: Any) -> str:
    """Return what the evidence proves, or raise `Rejected`."""
    if claim["mle"] == "none":
        _, data = fields(claim, "mle", "data")
        colour, dependency = fields(evidence, "vertex_colour", "dependency")
        grams, _, sample = read_grams(model, data)
        gram = grams[integer(colour, 0, len(grams) - 1)]
        residual = squared_length(gram, read_vector(model, dependency) | {TOP: fmpq(-1)})
        require(residual == 0, "the dependency does not give the top row")
        name = model.vertex_colour_names[colour]
        return f"For {sample}, no MLE exists: vertex colour {name} can be fitted with a residual of zero."

    keys = "mle", "data", "coefficients", "variances", "directions"
    kind, data, coefficients, variances, directions = fields(claim, *keys)
    require(is_compatible(model), "the colouring is not compatible")
    require(isinstance(directions, list), "the directions must be a list")
    require(kind == ("family" if directions else "unique"), "mle must be family with directions, and else unique")
    grams, n, sample = read_grams(model, data)
    point = dict(enumerate(_numbers(coefficients, len(model.edge_colour_names)))) | {TOP: fmpq(-1)}
    sizes = Counter(model.vertex_colours)
    normal: Gram = {}
    for colour, (gram, variance) in enumerate(zip(grams, _numbers(variances, len(grams)), strict=True)):
        # Inner products of the rows of M with minus the residual. If those of M′ are 0, the top one is −|residual|².
        scores = {t: _dot(list(row.values()), [point[u] for u in row]) for t, row in gram.items()}
        require(0 < variance == -scores.pop(TOP) / (sizes[colour] * n), "a variance is not the mean squared residual")
        require(not any(scores.values()), "the coefficients do not solve the normal equations")
        normal |= {t: row for t, row in gram.items() if t != TOP}
    _check_kernel(model, normal, directions, *fields(evidence, "blocks"))
    if not directions:
        return f"For {sample}, the MLE exists, is unique, and has the stated coefficients and variances."
    return (
        f"For {sample}, the MLEs are exactly the stated variances with the stated coefficients plus any combination "
        f"of the {len(directions)} stated directions, which are independent."
    )


def _check_kernel(model: Model, normal: Gram, directions: list[Any], blocks: Any) -> None:
    """Reject unless the directions are a basis of the kernel of the normal equations.

    Each has a colour outside the blocks to itself, so they are independent. The blocks are nonsingular, so they span.
    """
    count = len(model.edge_colour_names)
    require(isinstance(blocks, list), "blocks must be a list")
    block_of = {t: k for k, block in enumerate(blocks) for t in positions(block, count)}
    vectors = [read_vector(model, direction) for direction in directions]
    free = [[t for t, x in vector.items() if t not in block_of and x] for vector in vectors]
    require(all(len(own) == 1 for own in free), "a direction must have exactly one colour outside the blocks")
    require(sorted(t for part in blocks + free for t in part) == list(range(count)), "a colour is absent or repeated")
    require(all(squared_length(normal, vector) == 0 for vector in vectors), "a direction changes a residual")
    for t, k in block_of.items():
        require(all(block_of.get(u, k) == k for u, x in normal[t].items() if x), "two blocks are not orthogonal")
    for block in blocks:
        require(0 < len(block) <= _MOST_BLOCK, "a block is empty or too large")
        matrix = fmpq_mat([[normal[t].get(u, 0) for u in block] for t in block]).numer_denom()[0]
        regular = any(nmod_mat(matrix, prime).rank() == len(block) for prime in _PRIMES)
        require(regular or (len(block) <= _MOST_EXACT_BLOCK and matrix.det() != 0), "a block is singular")


def _dot(left: list[fmpq], right: list[fmpq]) -> fmpq:
    """Return a dot product. FLINT takes a common denominator, which is only small for short vectors."""
    if (size := len(left)) > _LONGEST_PRODUCT:
        return _dot(left[: size // 2], right[: size // 2]) + _dot(left[size // 2 :], right[size // 2 :])
    return (fmpq_mat(1, size, left) * fmpq_mat(size, 1, right))[0, 0]


def squared_length(gram: Gram, vector: Vector) -> Any:
    """Return the squared length of a combination of rows. It is zero only if the combination is."""
    return sum(
        x * sum(gram[t][u] * vector[u] for u in gram[t].keys() & vector.keys()) for t, x in vector.items() if t in gram
    )


def read_grams(model: Model, data: Any) -> tuple[list[Gram], int, str]:
    """Return M Mᵀ for each vertex colour, the number of observations, and the sample in words."""
    products, n, sample = read_data(data, len(model.labels))
    rows: list[dict[int, list[int]]] = [{TOP: [vertex]} for vertex in range(len(model.labels))]
    for parent, child, colour in model.edges:
        rows[child].setdefault(colour, []).append(parent)
    steps = sum(len(own) ** 2 if "mean" in data else sum(map(len, own.values())) ** 2 for own in rows)
    require(steps <= _MOST_STEPS and max(map(len, rows)) <= _MOST_BLOCK + 1, "the model is too large to check")
    grams: list[Gram] = [defaultdict(dict) for _ in model.vertex_colour_names]
    for colour, own in zip(model.vertex_colours, rows, strict=True):
        for t, entries in zip(own, products(list(own.values())), strict=True):
            row = grams[colour][t]
            for u, entry in zip(own, entries, strict=True):
                row[u] = row.get(u, 0) + entry
    return grams, n, sample


def read_data(data: Any, size: int) -> tuple[Products, int, str]:
    """Return the products of a claim's data, the number of observations, and the sample in words."""
    if isinstance(data, dict) and "scatter" in data:
        triangle, n = fields(data, "scatter", "n")
        require(isinstance(triangle, list) and len(triangle) == size, "the scatter matrix needs a row for each vertex")
        lower = [_numbers(row, i + 1) for i, row in enumerate(triangle)]

        def from_scatter(groups: list[list[int]]) -> list[list[Any]]:
            return [[sum(lower[max(i, j)][min(i, j)] for i in a for j in b) for b in groups] for a in groups]

        return from_scatter, integer(n, 1), f"any {n} observations that have the stated scatter matrix"

    given, mean = fields(data, "observations", "mean")
    require(isinstance(given, list) and len(given) == size and given[0], "each vertex needs its observations")
    n = len(given[0])
    rows = [fmpq_mat(1, n, _numbers(row, n)) for row in given]
    means = [sum(row.entries(), fmpq(0)) / n for row in rows] if mean == "estimate" else _numbers(mean, size)
    rows = [row - fmpq_mat(1, n, [centre] * n) for row, centre in zip(rows, means, strict=True)]

    def from_rows(groups: list[list[int]]) -> list[list[fmpq]]:
        sums = fmpq_mat([sum((rows[v] for v in others), rows[first]).entries() for first, *others in groups])
        return (sums * sums.transpose()).tolist()

    centring = "estimated" if mean == "estimate" else "the stated"
    return from_rows, n, f"the {n} stated observations, with {centring} means"


def _numbers(texts: Any, length: int) -> list[fmpq]:
    require(isinstance(texts, list) and len(texts) == length, f"expected a list of {length} numbers")
    return [rational(text) for text in texts]


def read_vector(model: Model, pairs: Any) -> Vector:
    require(isinstance(pairs, list) and all(isinstance(pair, list) for pair in pairs), "expected a list of pairs")
    vector = {integer(colour, 0, len(model.edge_colour_names) - 1): rational(value) for colour, value in pairs}
    require(len(vector) == len(pairs), "a colour is repeated")
    return vector
