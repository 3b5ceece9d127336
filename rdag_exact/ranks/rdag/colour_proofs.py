"""The thresholds of one vertex colour, with their evidence."""

from typing import NamedTuple

from rdag_exact.linear_forms.fullness import FullnessSearch
from rdag_exact.linear_forms.pattern import Evidence
from rdag_exact.models.numbered import Numbered

from ..options import Options, pattern_of

# Stands for evidence that `colour_proof` will write down if a certificate is asked for.
DEFERRED: Evidence = {"deferred": True}


class ColourProof(NamedTuple):
    """One colour's thresholds for a zero mean. ``evidence`` is ``None`` where a closed form gives them."""

    alpha: int
    beta: int
    existence: int
    uniqueness: int | None
    proved: bool
    evidence: Evidence | None


def colour_proof(
    graph: Numbered, children: tuple[int, ...], options: Options, *, unlinked: bool = False
) -> ColourProof:
    """Return the thresholds of the colour of these vertices. Uniqueness needs compatibility, or ``unlinked``."""
    alpha, compatible = len(children), unlinked or graph.clash is None
    if alpha == 1 or not any(map(graph.incoming.__getitem__, children)):
        beta = len(set(graph.incoming[children[0]].values()))
        return ColourProof(alpha, beta, beta + 1, beta + 1 if compatible else None, True, None)
    search = FullnessSearch(pattern_of(graph, children), options.characteristic, options.budget)
    columns = search.last_with_independent_columns(alpha)
    rows = search.first_with_independent_rows(columns.samples + 1) if compatible else None
    proved = columns.short is not None and (rows is None or rows.short is not None)
    evidence = {"columns": columns.evidence, "rows": rows and rows.evidence}
    return ColourProof(alpha, len(search.pattern.rows), columns.samples + 1, rows and rows.samples, proved, evidence)
