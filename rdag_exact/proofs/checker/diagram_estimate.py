"""Check a claim about the likelihood of a path diagram, for a sample covariance S.

The MLE minimises f = log det Σ + tr(Σ⁻¹S). `docs/certificates/path-diagrams.md` says why each rule is sound.
"""

from typing import Any

from flint import arb, arb_mat, fmpq, fmpq_mat, fmpz

from rdag_exact.algebra.precision import working_precision
from rdag_exact.errors.limits import OPERATIONS, STEPS

from .diagrams import word_prime
from .identifiability import DiagramPoint, check_rounds
from .one_slope import check_slopes
from .reading import Allowance, Model, fields, positions, rational, require

_BITS = 384
# (row, column, parameter) for each entry of Λ, or of Ω.
Entries = list[tuple[int, int, int]]


def check(model: Model, claim: Any, evidence: Any) -> str:
    """Return what the evidence proves, or raise `Rejected`."""
    rest, size = dict(claim), len(model.labels)
    lower = [_numbers(row, i + 1) for i, row in zip(range(size), rest.pop("sample_covariance"), strict=True)]
    s = fmpq_mat([[lower[max(i, j)][min(i, j)] for j in range(size)] for i in range(size)])
    require(_is_semidefinite(s), "S is not semidefinite")
    checks = {"saturated": _saturated, "local_maximum": _local, "best_slopes": check_slopes, "unbounded": _unbounded}
    require(len(keys := checks.keys() & rest.keys()) == 1, f"the claim needs one of the keys {', '.join(checks)}")
    return f"For the stated sample covariance, {checks[keys.pop()](model, s, rest, evidence)}."


def _numbers(texts: Any, length: int) -> list[fmpq]:
    require(isinstance(texts, list) and len(texts) == length, f"expected a list of {length} numbers")
    return list(map(rational, texts))


def _paid(matrix: fmpq_mat) -> fmpq_mat:
    """Reject a matrix whose determinant or characteristic polynomial would take too long."""
    size, common, longest = matrix.nrows(), fmpz(1), max(x.height_bits() for x in matrix.entries())
    for denominator in {x.q for x in matrix.entries()}:
        words = 1 + (longest + (common := common.lcm(denominator)).bit_length()) // 64
        Allowance(OPERATIONS.most).spend(size**4 * words + 100 * (size * words) ** 2)
    return matrix


def _is_semidefinite(matrix: fmpq_mat) -> bool:
    """The eigenvalues are real, so none is negative exactly if no coefficient of det(x + matrix) is."""
    return bool(min((-_paid(matrix)).charpoly().coeffs()) >= 0)


def _entries(model: Model) -> tuple[Entries, Entries, int]:
    """Return the entries of Λ and of Ω, and the number of parameters."""
    first = len(model.vertex_colour_names)
    last = first + len(model.edge_colour_names)
    errors = [(i, i, colour) for i, colour in enumerate(model.vertex_colours)]
    errors += [entry for i, j, colour in model.covariances for entry in ((i, j, last + colour), (j, i, last + colour))]
    return [(head, tail, first + t) for tail, head, t in model.edges], errors, last + len(model.covariance_colour_names)


def _matrices(model: Model, values: list[Any], kind: Any) -> tuple[Any, Any]:
    """Return A = I − Λ and Ω."""
    size, (slopes, errors, _) = len(model.labels), _entries(model)
    a, omega = kind([[int(i == j) for j in range(size)] for i in range(size)]), kind(size, size)
    for i, j, v in slopes:
        a[i, j] = -values[v]
    for i, j, v in errors:
        omega[i, j] = values[v]
    return a, omega


def _saturated(model: Model, s: fmpq_mat, claim: Any, evidence: Any) -> str:
    """No Σ beats an invertible S, so the MLEs are the parameters that give S."""
    kind, texts = fields(claim, "saturated", "values")
    a, omega = _matrices(model, values := _numbers(texts, _entries(model)[2]), fmpq_mat)
    require(_paid(a).det() != 0 and s.det() != 0, "I − Λ or S is singular")
    require(a * s * a.transpose() == omega, "the values do not give S")
    if kind == "attained" and evidence is None:
        return "the stated values give Σ = S, so they are an MLE"
    prime, rounds = fields(evidence, "prime", "rounds")
    p = word_prime(prime)
    point = DiagramPoint(model, p, [int(x.p) * pow(int(x.q), -1, p) for x in values])
    require(kind == "unique" and len(check_rounds(point, rounds)) == len(values), "other values may give S too")
    return "the stated values give Σ = S and no others do, so they are the only MLE"


def _local(model: Model, s: fmpq_mat, claim: Any, evidence: Any) -> str:
    """With x = centre + Cy, the Hessian in y exceeds I/2 where ‖y‖ ≤ r, and the gradient at 0 is shorter than r/4."""
    region, is_mle = fields(claim, "local_maximum", "is_mle")
    centre, basis, radius = fields(region, "centre", "basis", "radius")
    size, (slopes, errors, count) = s.nrows(), _entries(model)
    require(evidence is None and type(is_mle) is bool, "a local maximum takes no evidence, and is_mle is true or false")
    Allowance(STEPS.most).spend(4 * (len(slopes) + len(errors)) ** 2)
    with working_precision(_BITS):
        point, r = list(map(arb, _numbers(centre, count))), arb(rational(radius))
        c = arb_mat([_numbers(row, count) for _, row in zip(range(count), basis, strict=True)])
        box = [x + arb(0, (r * sum(map(abs, row))).upper()) for x, row in zip(point, c.tolist(), strict=True)]
        gradient = arb_mat([_derivatives(model, arb_mat(s), point)[0]]) * c
        require(
            4 * sum((x.abs_upper() ** 2 for x in gradient.entries()), arb(0)).sqrt() < r, "the gradient is too long"
        )
        a, omega = _matrices(model, box, arb_mat)
        rows = omega.tolist()
        while rows:
            (pivot, *top), *others = rows
            require(pivot > 0, "Ω is not shown to be positive definite on the box")
            rows = [[x - first * y / pivot for x, y in zip(row, top, strict=True)] for first, *row in others]
        # With Σ in place of S, the Hessian is JᵀKJ for the Jacobian J of Σ.
        require(not is_mle or 2 * count == size * (size + 1), "the Jacobian is not square")
        for data in [arb_mat(s), a.inv() * omega * a.inv().transpose()][: 1 + is_mle]:
            hessian = (c.transpose() * _derivatives(model, data, box)[1] * c).tolist()
            margins = (row[k] - sum(map(abs, row[:k] + row[k + 1 :])) for k, row in enumerate(hessian))
            require(all(margin > 0.5 for margin in margins), "the Hessian is not shown to be definite on the box")
    more = ". It gives Σ = S, so it is an MLE" if is_mle else ""
    return f"the likelihood has exactly one critical point in the stated region, a strict local maximum{more}"


def _derivatives(model: Model, s: arb_mat, values: list[arb]) -> tuple[list[arb], arb_mat]:
    """Return the gradient and the Hessian of f, from B = A⁻¹, W = Ω⁻¹, U = WAS and T = UAᵀW."""
    (slopes, errors, count), (a, omega) = _entries(model), _matrices(model, values, arb_mat)
    inverse = omega.inv()
    matrices = a.inv(), inverse, inverse * a * s, inverse * a * s * a.transpose() * inverse, s
    b, w, u, t, data = (matrix.tolist() for matrix in matrices)
    gradient, hessian = [arb(0)] * count, [[arb(0)] * count for _ in range(count)]
    for i, k, p in slopes:
        gradient[p] += 2 * (b[k][i] - u[i][k])
        for j, h, q in slopes:
            hessian[p][q] += 2 * (b[k][j] * b[h][i] + w[i][j] * data[k][h])
        for j, h, q in errors:
            hessian[p][q] += (mixed := 2 * w[i][j] * u[h][k])
            hessian[q][p] += mixed
    for i, k, p in errors:
        gradient[p] += w[i][k] - t[i][k]
        for j, h, q in errors:
            hessian[p][q] += w[i][j] * t[k][h] + (t[i][j] - w[i][j]) * w[k][h]
    return gradient, arb_mat(hessian)


def _unbounded(model: Model, s: fmpq_mat, claim: Any, evidence: Any) -> str:
    require(fields(claim, "unbounded")[0] is True, "unbounded must be true")
    (_check_boundary if "boundary" in evidence else _check_direction)(model, s, evidence)
    return "the likelihood is unbounded, so no MLE exists"


def _check_boundary(model: Model, s: fmpq_mat, evidence: Any) -> None:
    """Ω spans the residuals. At A + tB and Ω + t²I the quadratic form stays bounded as t → 0, so only det Σ counts."""
    texts, approach = fields(evidence, "boundary", "approach")
    a, omega = _matrices(model, _numbers(texts, _entries(model)[2]), fmpq_mat)
    slopes = [0] * len(model.vertex_colour_names) + _numbers(approach, len(model.edge_colour_names))
    b, _ = _matrices(model, slopes + [0] * len(model.covariance_colour_names), fmpq_mat)
    order = 0 if _paid(a).det() else next(k for k, x in enumerate(_paid(_paid(b).solve(a)).charpoly().coeffs()) if x)
    require(_is_semidefinite(omega), "Ω is not semidefinite")
    # The kernel of a sum of semidefinite matrices is the intersection of their kernels.
    total = _paid(omega + a * s * a.transpose())
    require(total.rank() == omega.rank(), "Ω does not span the residuals")
    require(order < s.nrows() - omega.rank(), "det Σ does not tend to 0")


def _check_direction(model: Model, s: fmpq_mat, evidence: Any) -> None:
    """Along the factors a + tk, with kS = 0, the residuals stay as they are and the determinant grows."""
    colours, factor, direction = fields(evidence, "colours", "factor", "direction")
    chosen, top = set(positions(colours, len(model.vertex_colour_names))), len(model.edge_colour_names)
    a_of, k_of = [*_numbers(factor, top), fmpq(1)], _numbers(direction, top + 1)
    a, k = fmpq_mat(size := s.nrows(), size), fmpq_mat(size, size)
    for tail, head, t in [*model.edges, *((i, i, top) for i in range(size))]:
        a[head, tail] = a_of[t]
        k[head, tail] = k_of[t] if model.vertex_colours[head] in chosen else 0
    sides = {(t, model.vertex_colours[head] in chosen) for _, head, t in model.edges}
    require(len(sides) == top, "an edge colour leads both into the chosen vertices and elsewhere")
    require(not any((_paid(k) * s).entries()), "kS is not zero")
    require(_paid(a + k).det() != _paid(a).det(), "the direction does not change the determinant")
