"""The certificates that `docs/certificates/structure.md` specifies."""

from typing import Any

from rdag_exact.models.coloured_graph import ColouredGraph
from rdag_exact.parametrisations.products import Failure
from rdag_exact.proofs.certificate import Certificate, certificate, model_record
from rdag_exact.structure.containment.identities import Decision
from rdag_exact.structure.containment.separation import separating_point


def criterion_certificate(key: str, model: ColouredGraph, failure: Failure | None, characteristic: int) -> Certificate:
    """Return the certificate of `equals_rcon` or `is_group`, as ``key`` says."""
    claim = {key: failure is None, "characteristic": str(characteristic)}
    return certificate(model, claim, {"entries": _entries(failure)})


def submodel_certificate(small: ColouredGraph, large: ColouredGraph, decision: Decision) -> Certificate:
    """Return the certificate of a proved `is_submodel`."""
    record = model_record(large)
    proof = certificate(
        small, {"is_submodel": decision.failure is None, "large": record}, submodel_evidence(small, large, decision)
    )
    # Equal labels can print differently, as 1 and 1.0 do.
    record["vertices"] = list(proof["model"]["vertices"])
    return proof


def submodel_evidence(small: ColouredGraph, large: ColouredGraph, decision: Decision) -> dict[str, Any]:
    """Return the evidence for a proved decision."""
    evidence: dict[str, Any] = {"method": decision.method}
    if decision.method == "regressions":
        evidence["order"] = list(decision.order)
    elif decision.method == "blocks":
        evidence["blocks"] = list(decision.blocks)
        evidence["between"] = decision.between and model_record(decision.between)
    elif decision.method == "point":
        evidence["point"] = list(map(str, separating_point(small, large)))
    else:
        evidence["entries"] = _entries(decision.failure)
    return evidence


def _entries(failure: Failure | None) -> list[list[int]]:
    return [list(entry) for entry in failure or () if entry]
