"""Maximum likelihood thresholds (Makam, Reichenbach and Seigal, Problem 5.4), from the generic rank ρ(n) of M′.

A colour's existence threshold is the least n with ρ(n) < αn. Its uniqueness threshold is the least n from there on
with ρ(n) = β.
"""

from typing import Literal

from rdag_exact.errors import LimitError
from rdag_exact.errors.arguments import one_of
from rdag_exact.linear_forms.fullness import Boundary, FullnessSearch
from rdag_exact.linear_forms.pattern import Evidence
from rdag_exact.models.directed import RDAG
from rdag_exact.models.numbered import Numbered
from rdag_exact.models.undirected import RCON
from rdag_exact.structure.orientation import directed_form

from .options import BUDGET, Options, pattern_of
from .threshold_results import ColourProof, Thresholds


def thresholds(
    model: RDAG | RCON,
    mean: Literal["zero", "estimate"] = "zero",
    *,
    characteristic: int = 0,
    budget: int = BUDGET,
) -> Thresholds:
    """Return the least numbers of samples with which the MLE almost surely exists, and is unique, with a proof.

    Parameters
    ----------
    model : RDAG, InvariantModel or RCON
        An RCON model must have an orientation with the same RDAG model.
    mean : {"zero", "estimate"}
        An estimated mean makes every threshold one higher. A known mean counts as zero.
    characteristic : int
        0, or a prime p for the same rank conditions over the algebraic closure of F_p.
    budget : int
        The steps that each attempt at an upper bound on a rank may take; the default is a few seconds' worth.
        If every attempt runs out, the result rests on random points and says so.

    Returns
    -------
    Thresholds

    Examples
    --------
    >>> import rdag_exact as rd
    >>> result = rd.thresholds(rd.example("5.7-left"))
    >>> result.existence, result.uniqueness, result.proved
    (2, 4, True)
    >>> bool(rd.verify(result.certificate))
    True
    """
    options, model = Options.checked(characteristic, budget), directed_form(model, "thresholds")
    one_of("mean", mean, ("zero", "estimate"))
    graph, colours, stacked = model.numbered, [], None
    try:
        for children in graph.vertex_classes:
            colours.append(_colour_proof(graph, children, options))
        if graph.clash:
            existence = max(colour.existence for colour in colours)
            stacked = FullnessSearch(pattern_of(graph, range(graph.size)), *options).first_with_independent_rows(
                existence
            )
    except LimitError as error:
        keys = model.vertex_colour_keys[len(colours) :]
        raise LimitError(f"{f'colour {keys[0]}' if keys else 'the stacked matrix'}: {error}") from None
    proved = all(colour.proved for colour in colours) and (stacked is None or stacked.short is not None)
    stacked_proof = stacked and (stacked.samples, _evidence(stacked))
    return Thresholds(model, mean, proved, options, tuple(colours), stacked_proof)


def _colour_proof(graph: Numbered, children: tuple[int, ...], options: Options) -> ColourProof:
    alpha, compatible = len(children), graph.clash is None
    if alpha == 1 or not any(map(graph.incoming.__getitem__, children)):
        beta = len(set(graph.incoming[children[0]].values()))
        return ColourProof(alpha, beta, beta + 1, beta + 1 if compatible else None, True, None)
    search = FullnessSearch(pattern_of(graph, children), *options)
    columns = search.last_with_independent_columns(alpha)
    rows = search.first_with_independent_rows(columns.samples + 1) if compatible else None
    proved = columns.short is not None and (rows is None or rows.short is not None)
    evidence = {"columns": _evidence(columns), "rows": rows and _evidence(rows)}
    return ColourProof(alpha, len(search.pattern.rows), columns.samples + 1, rows and rows.samples, proved, evidence)


def _evidence(boundary: Boundary) -> Evidence:
    return {"full": boundary.full, "short": boundary.short}
