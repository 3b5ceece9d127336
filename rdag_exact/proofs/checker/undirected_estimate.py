"""Check the MLE of an RCON model, or that there is none. docs/certificates/undirected-estimates.md has the rules.

L is the space of the model's concentration matrices K, and S is the sample covariance.
"""

from typing import Any

from flint import fmpq, fmpq_mat, fmpz, fmpz_mat, nmod_mat

from .estimate import read_data
from .reading import Allowance, Model, fields, rational, require, whole

_MOST_VERTICES = 3_000
_MOST_WORD_PRODUCTS = 10**11
# What a bit of a stored number is charged, so that the numbers of one step fit in about 250 MB.
_COST_OF_A_BIT = 50
_PRIMES = (2**62 - 57, 2**62 - 87)


def check(model: Model, claim: Any, evidence: Any) -> str:
    """Return what the evidence proves, or raise `Rejected`."""
    size, work = len(model.labels), Allowance(_MOST_WORD_PRODUCTS)
    require(size <= _MOST_VERTICES, "the model is too large to check")
    products, n, sample = read_data(claim["data"], size)
    for row in claim["data"].get("observations", ()):
        # An inner product is as long as the longest number with all the denominators, its mean's among them.
        digits = max(map(len, row)) + sum(map(len, {x.partition("/")[2] for x in row}))
        work.spend(size * (n + 2_000) * (1 + (digits + max(map(len, claim["data"]["mean"]))) // 19))
    statistics = [x / n for x in _totals(model, products([[vertex] for vertex in range(size)]))]

    if claim["mle"] == "none":
        fields(claim, "mle", "data")
        stress, congruence, kernel = fields(evidence, "stress", "congruence", "kernel")
        theta = [whole(x) for x in _listed(stress, len(statistics))]
        require(sum(x * y for x, y in zip(theta, statistics, strict=True)) <= 0, "tr KS is positive")
        rows = _matrix(model, theta, work)
        used = [i for i, row in enumerate(rows) if any(row)]
        require(used, "the stress is zero")
        matrix = fmpz_mat([[rows[i][j] for j in used] for i in used])
        # K has a positive eigenvalue for each row of the congruence, and a zero one for each row of the kernel.
        require(len(congruence) + len(kernel) == len(used), "the congruence and the kernel need as many rows as K")
        _require_definite(matrix, _integer_rows(congruence, len(used)), work)
        vectors = _integer_rows(kernel, len(used))
        require(_product(vectors, matrix, work).is_zero(), "a row of the kernel is not in the kernel of K")
        require(any(nmod_mat(vectors, p).rank() == len(kernel) for p in _PRIMES), "the kernel's rows are dependent")
        return f"For {sample}, no MLE exists: the likelihood is unbounded along a semidefinite matrix of the model."

    kind, _, concentrations, error = fields(claim, "mle", "data", "concentrations", "error")
    triangle, denominator, congruence = fields(evidence, "covariance", "denominator", "congruence")
    require(kind == "unique", "mle must be none or unique")
    error, denominator = rational(error), whole(denominator)
    require(error >= 0 and denominator > 0, "the error must not be negative, and the denominator must be positive")
    lower = [[whole(x) for x in _listed(row, i + 1)] for i, row in enumerate(_listed(triangle, size))]
    work.spend(_COST_OF_A_BIT * len(statistics) * denominator.bit_length())
    sigma = [[lower[max(i, j)][min(i, j)] for j in range(size)] for i in range(size)]
    require(_totals(model, sigma) == [x * denominator for x in statistics], "Σ − S is not orthogonal to the model")

    values, common = [rational(x) for x in _listed(concentrations, len(statistics))], fmpz(1)
    for value in values:
        common = common.lcm(value.q)
        work.spend(common.bit_length() * (1 + value.q.bit_length() // 64))
    work.spend(_COST_OF_A_BIT * len(values) * common.bit_length())
    matrix = fmpz_mat(_matrix(model, fmpq_mat([values]).numer_denom()[0].entries(), work))
    _require_definite(matrix, _integer_rows(_listed(congruence, size), size), work)
    # KΣ − I is `gap` over `one`. With δ² its square's trace, δ/(1 − δ) bounds the error.
    one, gap = common * denominator, _product(matrix, fmpz_mat(sigma), work)
    work.spend(_COST_OF_A_BIT * size * one.bit_length())
    for i in range(size):
        gap[i, i] -= one
    square = sum(x * y for x, y in zip(gap.entries(), gap.transpose().entries(), strict=True))
    require(square <= (one * error / (1 + error)) ** 2, "KΣ is not near enough to the identity for the stated error")
    accuracy = ", each entry K_ij within the stated error times the root of K_ii K_jj" if error else ""
    return f"For {sample}, the MLE exists, is unique, and has the stated concentrations{accuracy}."


def _totals(model: Model, matrix: list[list[Any]]) -> list[fmpq]:
    """Return, for each vertex colour and then each edge colour, the sum of a symmetric matrix over its entries."""
    split = len(model.vertex_colour_names)
    totals = [fmpq(0)] * (split + len(model.edge_colour_names))
    for i, colour in enumerate(model.vertex_colours):
        totals[colour] += matrix[i][i]
    for i, j, colour in model.edges:
        totals[split + colour] += 2 * matrix[i][j]
    return totals


def _matrix(model: Model, theta: list[Any], work: Allowance) -> list[list[Any]]:
    """Return the member of L with these integers by colour."""
    work.spend(_COST_OF_A_BIT * (len(model.labels) + 2 * len(model.edges)) * max(x.bit_length() for x in theta))
    rows = [[0] * len(model.labels) for _ in model.labels]
    for i, colour in enumerate(model.vertex_colours):
        rows[i][i] = theta[colour]
    for i, j, colour in model.edges:
        rows[i][j] = rows[j][i] = theta[len(model.vertex_colour_names) + colour]
    return rows


def _require_definite(matrix: fmpz_mat, congruence: fmpz_mat, work: Allowance) -> None:
    """Reject unless T K Tᵀ has a positive dominant diagonal, which makes it definite by Gershgorin's theorem."""
    rows = _product(_product(congruence, matrix, work), congruence.transpose(), work).tolist()
    require(all(2 * row[i] > sum(map(abs, row)) for i, row in enumerate(rows)), "T K Tᵀ is not diagonally dominant")


def _product(left: fmpz_mat, right: fmpz_mat, work: Allowance) -> fmpz_mat:
    words = 1 + sum(max((x.bit_length() for x in matrix.entries()), default=0) for matrix in (left, right)) // 64
    # FLINT multiplies modulo a prime for each word, and each entry takes memory and a reconstruction.
    stored = left.nrows() * right.ncols() * words
    require(64 * stored * _COST_OF_A_BIT <= _MOST_WORD_PRODUCTS, "a product of its matrices is past the limit in size")
    work.spend(stored * (left.ncols() + 500 + words // 8))
    return left * right


def _listed(items: Any, length: int) -> list[Any]:
    require(isinstance(items, list) and len(items) == length, f"expected a list of length {length}")
    return list(items)


def _integer_rows(rows: Any, width: int) -> fmpz_mat:
    entries = [whole(x) for row in _listed(rows, len(rows)) for x in _listed(row, width)]
    return fmpz_mat(len(rows), width, entries)
