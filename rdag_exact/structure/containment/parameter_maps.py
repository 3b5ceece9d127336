"""The parameters of a model as functions of those of a model that lies in it."""

import sympy

from rdag_exact.errors.limits import TERMS
from rdag_exact.models.coloured_graph import ColouredGraph
from rdag_exact.parametrisations.expressions import Converter, concentration_variables
from rdag_exact.parametrisations.names import colour_symbols, in_order
from rdag_exact.parametrisations.polynomials import ZERO, Ratio
from rdag_exact.parametrisations.products import concentration_product, pattern_of

from .marginalising import Regressions


def parameter_map(small: ColouredGraph, large: ColouredGraph) -> dict[sympy.Symbol, sympy.Expr]:
    """Return ``{symbol of large: its value}``, for nested models with their vertices in one order."""
    write, symbols = Converter(concentration_variables(small)), in_order(colour_symbols(large))
    pattern = pattern_of(large.numbered, symmetric=False)
    if not large.directed:
        product = concentration_product(small.numbered, directed=small.directed)
        TERMS.check(product.size(), "the concentration matrix")
        entries = {x: (i, j) for i, row in enumerate(pattern) for j, x in row.items()}
        return {symbol: write.of_terms(product.entry(entries[x])) for x, symbol in enumerate(symbols)}
    ratios: dict[int, Ratio] = {}
    regressions = Regressions(small, large.numbered)
    for vertex in regressions:
        if not ratios.keys() >= set(pattern[vertex].values()):
            row = regressions.solve(regressions.reach(vertex))
            ratios |= {x: row.get(j, ZERO) for j, x in pattern[vertex].items()}
    split = len(large.vertex_colour_keys)
    values = (write.of_ratio(ratios[x]) for x in range(large.dimension))
    return {symbols[x]: 1 / value if x < split else -value for x, value in enumerate(values)}
