"""Maximum likelihood thresholds (Makam, Reichenbach and Seigal, Problem 5.4), from the generic rank ρ(n) of M′.

A colour's existence threshold is the least n with ρ(n) < αn. Its uniqueness threshold is the least n from there on
with ρ(n) = β.
"""

from rdag_exact.errors import LimitError
from rdag_exact.linear_forms.fullness import FullnessSearch
from rdag_exact.models.directed import RDAG
from rdag_exact.models.numbered import Numbered

from ..options import Mean, Options, pattern_of
from .threshold_results import ColourProof, RDAGThresholds


def rdag_thresholds(model: RDAG, mean: Mean, options: Options) -> RDAGThresholds:
    """Return the thresholds of an RDAG model."""
    graph, colours, stacked = model.numbered, [], None
    try:
        for children in graph.vertex_classes:
            colours.append(_colour_proof(graph, children, options))
        if graph.clash:
            existence = max(colour.existence for colour in colours)
            search = FullnessSearch(pattern_of(graph, range(graph.size)), *options)
            stacked = search.first_with_independent_rows(existence)
    except LimitError as error:
        keys = model.vertex_colour_keys[len(colours) :]
        raise LimitError(f"{f'colour {keys[0]}' if keys else 'the stacked matrix'}: {error}") from None
    proved = all(colour.proved for colour in colours) and (stacked is None or stacked.short is not None)
    return RDAGThresholds(model, mean, proved, options, tuple(colours), stacked)


def _colour_proof(graph: Numbered, children: tuple[int, ...], options: Options) -> ColourProof:
    alpha, compatible = len(children), graph.clash is None
    if alpha == 1 or not any(map(graph.incoming.__getitem__, children)):
        beta = len(set(graph.incoming[children[0]].values()))
        return ColourProof(alpha, beta, beta + 1, beta + 1 if compatible else None, True, None)
    search = FullnessSearch(pattern_of(graph, children), *options)
    columns = search.last_with_independent_columns(alpha)
    rows = search.first_with_independent_rows(columns.samples + 1) if compatible else None
    proved = columns.short is not None and (rows is None or rows.short is not None)
    evidence = {"columns": columns.evidence, "rows": rows and rows.evidence}
    return ColourProof(alpha, len(search.pattern.rows), columns.samples + 1, rows and rows.samples, proved, evidence)
