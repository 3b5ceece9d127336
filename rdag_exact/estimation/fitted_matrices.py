"""Λ, Ω, Σ, Ψ and det Σ at exact parameters. sympy is imported only when one of them is asked for."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from flint import arb, fmpq, fmpq_mat

from rdag_exact.algebra.numbers import as_sympy, in_pairs, to_sympy
from rdag_exact.algebra.precision import working_precision
from rdag_exact.errors.limits import DETERMINANT_BITS, EVALUATION_STEPS, FITTED_BITS, FITTED_TERMS, MATRIX_ROWS
from rdag_exact.models.directed import RDAG

if TYPE_CHECKING:
    import sympy


_LONGEST_EXPANDED = 200

Entry = tuple[int, int]


class Parameters(NamedTuple):
    """A value for each colour, by number: a FLINT rational or a sympy expression."""

    model: RDAG
    coefficients: Sequence[Any]
    variances: Sequence[Any]
    is_complex: bool


def coefficient_matrix(model: RDAG, coefficients: Sequence[Any]) -> sympy.ImmutableMatrix:
    """Return Λ."""
    return _coloured(model, [fmpq(0)] * len(model.vertex_colour_keys), coefficients)


def variance_matrix(model: RDAG, variances: Sequence[Any]) -> sympy.ImmutableMatrix:
    """Return Ω."""
    return _coloured(model, variances, [fmpq(0)] * len(model.edge_colour_keys))


def _coloured(model: RDAG, diagonal: Sequence[Any], others: Sequence[Any]) -> sympy.ImmutableMatrix:
    from rdag_exact.parametrisations.matrices import coloured_matrix

    return coloured_matrix(model.numbered, list(map(as_sympy, [*diagonal, *others])))


class _Arithmetic:
    """Computes in FLINT where all parameters are rational, and otherwise in a placeholder for each that is not."""

    def __init__(self, parameters: Parameters) -> None:
        import sympy

        values = [*parameters.coefficients, *parameters.variances]
        self.is_rational = all(isinstance(x, fmpq) for x in values)
        self._values: dict[Any, Any] = {}
        self._is_complex = parameters.is_complex
        if not self.is_rational:
            values = list(map(as_sympy, values))
            placeholders = [x if x.is_Rational else sympy.Dummy() for x in values]
            self._values = {p: x for p, x in zip(placeholders, values, strict=True) if p is not x}
            values = placeholders
        count = len(parameters.coefficients)
        self.coefficients, self.variances = values[:count], values[count:]
        self._mirror = {p: sympy.Dummy() for p in self.coefficients if self._is_complex and p in self._values}
        self._values |= {mirror: conjugate_value(self._values[p]) for p, mirror in self._mirror.items()}
        self._mirror |= {mirror: p for p, mirror in self._mirror.items()}
        self._size = 0

    def conjugate(self, value: Any) -> Any:
        return value.xreplace(self._mirror) if self._mirror else value

    def total(self, terms: Iterable[tuple[Any, Any]]) -> Any:
        """Return a sum of products, and count its size against the limits."""
        if self.is_rational:
            # A product of matrices cancels once, where a sum of fractions would cancel at each term.
            left, right = zip(*terms, strict=True)
            value = (fmpq_mat([left]) * fmpq_mat(len(right), 1, list(right)))[0, 0]
            self._size += 2 * value.height_bits() + 500
            FITTED_BITS.check(self._size)
            return value
        import sympy

        products = [x * term for x, y in terms for term in sympy.Add.make_args(y)]
        self._size += len(products)
        FITTED_TERMS.check(self._size)
        return sympy.Add(*products)

    def finished(self, value: Any) -> sympy.Expr:
        import sympy

        from rdag_exact.algebra.root_expression import AlgebraicRoot

        if self.is_rational:
            return to_sympy(value)
        short = sympy.count_ops(value) <= _LONGEST_EXPANDED
        value = value.xreplace(self._values)
        powers = value.atoms(sympy.Pow)
        if not short or any(p.exp > 8 or (p.exp < 0 and p.free_symbols) for p in powers) or value.has(AlgebraicRoot):
            return value
        # Only a short polynomial, or a number in radicals, is plainer expanded.
        return sympy.expand(value.xreplace({p: sympy.radsimp(p) for p in powers if p.exp < 0}))


def conjugate_value(value: sympy.Expr) -> sympy.Expr:
    """Conjugate a value in which the data's symbols are real."""
    import sympy

    real = {x: sympy.Dummy(real=True) for x in value.free_symbols if not x.is_complex}
    return sympy.conjugate(value.xreplace(real)).xreplace({dummy: x for x, dummy in real.items()})


def _hermitian(size: int, arithmetic: _Arithmetic, half: dict[Entry, Any]) -> sympy.ImmutableMatrix:
    from rdag_exact.parametrisations.expressions import sparse_matrix

    entries = {}
    for (i, j), value in half.items():
        entries[i, j] = entries[j, i] = arithmetic.finished(value)
        if (mirrored := arithmetic.conjugate(value)) is not value and i != j:
            entries[j, i] = arithmetic.finished(mirrored)
    return sparse_matrix(size, size, entries)


def covariance(parameters: Parameters) -> sympy.ImmutableMatrix:
    """Return Σ, each row from those of the vertex's parents."""

    graph, arithmetic = parameters.model.numbered, _Arithmetic(parameters)
    MATRIX_ROWS.check(graph.size)
    rows: list[dict[int, Any]] = [{} for _ in range(graph.size)]
    half = {}
    for i in graph.order:
        parents = [(j, arithmetic.coefficients[t]) for j, t in graph.incoming[i].items()]
        terms: dict[int, list[tuple[Any, Any]]] = {}
        for j, weight in parents:
            for k, value in rows[j].items():
                terms.setdefault(k, []).append((weight, value))
        for k, own in terms.items():
            rows[i][k] = half[i, k] = value = arithmetic.total(own)
            rows[k][i] = arithmetic.conjugate(value)
        noise = (1, arithmetic.variances[graph.vertex_colour[i]])
        rows[i][i] = half[i, i] = arithmetic.total([noise, *((weight, rows[j][i]) for j, weight in parents)])
    return _hermitian(graph.size, arithmetic, half)


def _concentration_terms(parameters: Parameters, arithmetic: _Arithmetic) -> Callable[[int, int], Any]:
    graph = parameters.model.numbered
    precisions = [1 / variance for variance in arithmetic.variances]
    # Column i of I − Λ.
    columns = [
        {i: 1} | {child: -arithmetic.coefficients[t] for child, t in children.items()}
        for i, children in enumerate(graph.outgoing)
    ]

    def entry(i: int, j: int) -> Any:
        common = sorted(columns[i].keys() & columns[j].keys())
        left = (1 if k == i else arithmetic.conjugate(columns[i][k]) for k in common)
        right = (columns[j][k] * precisions[graph.vertex_colour[k]] for k in common)
        return arithmetic.total(zip(left, right, strict=True))

    return entry


def concentration(parameters: Parameters) -> sympy.ImmutableMatrix:
    """Return Ψ, which is zero outside the moral graph."""

    graph, arithmetic = parameters.model.numbered, _Arithmetic(parameters)
    families = [[*parents, child] for child, parents in enumerate(graph.incoming)]
    MATRIX_ROWS.check(graph.size)
    EVALUATION_STEPS.check(sum(len(family) ** 2 for family in families) // 2)
    entry = _concentration_terms(parameters, arithmetic)
    places = sorted({(i, j) for family in families for i in family for j in family if i <= j})
    return _hermitian(graph.size, arithmetic, {place: entry(*place) for place in places})


def concentration_entries(parameters: Parameters, places: Iterable[Entry]) -> list[sympy.Expr]:
    """Return some entries of Ψ."""
    entry = _concentration_terms(parameters, arithmetic := _Arithmetic(parameters))
    return [arithmetic.finished(entry(*place)) for place in places]


def _powers(parameters: Parameters) -> list[tuple[Any, int]]:
    return list(zip(parameters.variances, map(len, parameters.model.numbered.vertex_classes), strict=True))


def determinant(parameters: Parameters) -> sympy.Expr:
    """Return det Σ: a rational number times the powers of the variances that are not rational."""
    import sympy

    from rdag_exact.algebra.root_expression import AlgebraicRoot

    rational = [(x, count) for x, count in _powers(parameters) if isinstance(x, fmpq)]
    DETERMINANT_BITS.check(sum(x.height_bits() * count for x, count in rational))
    factor = to_sympy(in_pairs(fmpq.__mul__, [fmpq(1), *(x**count for x, count in rational)]))
    others = [(x, count) for x, count in _powers(parameters) if not isinstance(x, fmpq)]
    value = sympy.Mul(factor, *(x**count for x, count in others))
    in_radicals = others and value.is_number and not value.has(AlgebraicRoot)
    return sympy.expand(value) if in_radicals and sum(count for _, count in others) <= 8 else value


def log_determinant(parameters: Parameters) -> arb | None:
    """Return log det Σ to about 30 digits, for display; ``None`` if it holds symbols."""
    if any(getattr(x, "free_symbols", None) for x in parameters.variances):
        return None
    with working_precision(128):
        return sum(count * _approximate(x).log() for x, count in _powers(parameters)) + arb(0)


def _approximate(value: Any) -> arb:
    return arb(value) if isinstance(value, fmpq) else arb(str(value.evalf(38, maxn=10_000).as_real_imag()[0]))
