"""The certificate of a fit, which `docs/certificates/estimation.md` specifies."""

from collections.abc import Sequence
from typing import Any

from flint import fmpq

from rdag_exact.algebra.components import connected_components
from rdag_exact.data.moments import Moments, RowMoments
from rdag_exact.models.directed import RDAG
from rdag_exact.proofs.certificate import Certificate, certificate

from .regressions import Regression

# Past this, a tall sample is recorded by its scatter matrix.
_MOST_CELLS = 200_000


def regression_certificate(model: RDAG, moments: Moments, regressions: Sequence[Regression]) -> Certificate:
    """Certify that there is no MLE, or, for a compatible colouring, what the MLEs are."""
    graph, data = model.numbered, data_record(moments, len(model.vertices))
    for colour, regression in enumerate(regressions):
        if regression.residual == 0:
            evidence = {"vertex_colour": colour, "dependency": _sparse(regression.point)}
            return certificate(model, {"mle": "none", "data": data}, evidence)
    point = {t: value for regression in regressions for t, value in regression.point.items()}
    directions = dict(sorted(item for regression in regressions for item in regression.directions.items()))
    claim = {
        "mle": "family" if directions else "unique",
        "data": data,
        "coefficients": [str(point[t]) for t in range(graph.edge_colour_count)],
        "variances": [
            str(regression.residual / (moments.n * len(members)))
            for regression, members in zip(regressions, graph.vertex_classes, strict=True)
        ],
        "directions": [[[free, "1"], *_sparse(others)] for free, others in directions.items()],
    }
    children = {t: [graph.heads[k] for k in edges] for t, edges in enumerate(graph.edge_classes) if t not in directions}
    return certificate(model, claim, {"blocks": list(map(sorted, connected_components(children)))})


def _sparse(vector: dict[int, fmpq]) -> list[list[Any]]:
    return [[colour, str(value)] for colour, value in sorted(vector.items()) if value]


def data_record(moments: Moments, size: int) -> dict[str, Any]:
    """Return rational data as the claim of a certificate holds them."""
    if isinstance(moments, RowMoments) and (moments.n * size <= _MOST_CELLS or moments.n <= size):
        mean = "estimate" if moments.means is None else list(map(str, moments.means))
        return {"observations": [list(map(str, row)) for row in moments.uncentred()], "mean": mean}
    rows = (moments.products([i] * (i + 1), range(i + 1)) for i in range(size))
    return {"scatter": [[str(fmpq(x, moments.scale)) for x in row] for row in rows], "n": moments.n}
