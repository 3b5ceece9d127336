"""The least number of samples from which on the MLE of each linked group is proved to be almost surely unique."""

from contextlib import suppress

from rdag_exact.errors import LimitError
from rdag_exact.errors.limits import Budget
from rdag_exact.linear_forms.pattern import Evidence
from rdag_exact.models.numbered import Numbered

from .agreement import agreement_steps
from .critical_values import distinct_values_evidence


def uniqueness_upper_bound(graph: Numbered, lower: int, rank_budget: int) -> tuple[int, list[Evidence]]:
    """Return the bound, and each group's evidence. The stacked matrix must have independent rows at ``lower``."""
    budget = Budget(rank_budget)
    proofs = [_group_proof(graph, group, lower, rank_budget, budget) for group in graph.linked_groups]
    return max(lower, *(proof["from"] - len(proof["below"]) for proof in proofs)), proofs


def _group_proof(graph: Numbered, group: tuple[int, ...], lower: int, rank_budget: int, budget: Budget) -> Evidence:
    """Two MLEs agree from some n on. Below it, each n needs a proof of its own."""
    without_colours = 1 + max(len(graph.incoming[i]) for colour in group for i in graph.vertex_classes[colour])
    proof: Evidence = {"from": without_colours, "steps": None, "below": []}
    with suppress(LimitError):
        for n in range(lower, without_colours):
            if (steps := agreement_steps(graph, group, n, rank_budget, budget)) is not None:
                proof |= {"from": n, "steps": steps}
                break
        for n in reversed(range(lower, proof["from"])):
            if (evidence := distinct_values_evidence(graph, group, n, rank_budget, budget)) is None:
                break
            proof["below"].append(evidence)
    return proof
