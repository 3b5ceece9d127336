"""Maximum likelihood thresholds (Makam, Reichenbach and Seigal, Problem 5.4), from the generic rank ρ(n) of M′.

A colour's existence threshold is the least n with ρ(n) < αn. Its uniqueness threshold is the least n from there on
with ρ(n) = β.
"""

from rdag_exact.errors import LimitError
from rdag_exact.linear_forms.fullness import FullnessSearch
from rdag_exact.models.directed import RDAG

from ..options import DEFAULTS, Mean, Options, pattern_of
from .colour_proofs import colour_proof
from .small_patterns import small_colour_proofs
from .threshold_results import RDAGThresholds


def rdag_thresholds(model: RDAG, mean: Mean, options: Options) -> RDAGThresholds:
    """Return the thresholds of an RDAG model."""
    graph, colours, stacked = model.numbered, [], None
    if options == DEFAULTS and (small := small_colour_proofs(graph)):
        return RDAGThresholds(model, mean, True, options, small, None)
    try:
        for children in graph.vertex_classes:
            colours.append(colour_proof(graph, children, options))
        if graph.clash:
            existence = max(colour.existence for colour in colours)
            search = FullnessSearch(pattern_of(graph, range(graph.size)), options.characteristic, options.budget)
            stacked = search.first_with_independent_rows(existence)
    except LimitError as error:
        keys = model.vertex_colour_keys[len(colours) :]
        raise LimitError(f"{f'colour {keys[0]}' if keys else 'the stacked matrix'}: {error}") from None
    proved = all(colour.proved for colour in colours) and (stacked is None or stacked.short is not None)
    return RDAGThresholds(model, mean, proved, options, tuple(colours), stacked)
