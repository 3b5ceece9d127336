"""A Macaulay2 script that computes the vanishing ideal of a model."""

from collections.abc import Iterable

from rdag_exact.models.coloured_graph import ColouredGraph

from .minors import Difference, Minor, Regressors

_SIGNS = str.maketrans({"λ": "lambda", "ω": "omega", "⊥": "_||_"})


def ideal_script(model: ColouredGraph, equations: Iterable[tuple[str, Difference]]) -> str:
    """Return a script that saturates labelled equations at some principal minors."""
    graph = model.numbered
    legend = [f"--   {k}: {_comment(str(vertex))}" for k, vertex in enumerate(model.vertices, 1)]
    generators = [f"    {_difference(difference)}, -- {_comment(label)}" for label, difference in equations]
    denominators = dict.fromkeys(minor for minor in Regressors(model).denominators() if minor.rows)
    lines = [
        "-- The vanishing ideal of a Gaussian model on a coloured graph. Run it with: M2 --script FILE",
        "-- s_(i,j) is the covariance of the vertices i and j:",
        *legend,
        f"m = {graph.size};",
        "R = QQ[flatten apply(toList(1..m), i -> apply(toList(i..m), j -> s_(i,j)))];",
        "Sigma = matrix table(m, m, (i,j) -> s_(min(i,j)+1, max(i,j)+1));",
        "minorOf = (rs, cs) -> det submatrix(Sigma, apply(rs, i -> i-1), apply(cs, j -> j-1));",
        "",
        "-- These cut the model out of the positive definite cone.",
        "J = ideal {",
        *generators,
        "    0_R};",
        "",
        "-- Saturating at these principal minors leaves the prime ideal of the model.",
        "I = J;",
        f"scan({{{', '.join(map(_minor, denominators))}}}, d -> I = saturate(I, d));",
        "I = trim I;",
        f"assert(dim I == {model.dimension});",
        "scan(I_*, f -> print toString f);",
    ]
    return "\n".join(lines) + "\n"


def _comment(text: str) -> str:
    """Users' labels appear in comments only, in ASCII and on one line."""
    return text.translate(_SIGNS).encode("unicode_escape").decode()


def _minor(minor: Minor) -> str:
    rows, columns = (",".join(str(k + 1) for k in part) for part in minor)
    return f"minorOf({{{rows}}}, {{{columns}}})"


def _difference(difference: Difference) -> str:
    return " - ".join(" * ".join(map(_minor, side)) for side in difference if side)
