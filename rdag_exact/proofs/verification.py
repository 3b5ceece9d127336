"""`verify`: hand a certificate to the checker of its claim."""

from importlib import import_module

from .checker.reading import FORMAT, Rejected, fields, read_model, require
from .verdict import Verdict

# A kind of model and the key that names a claim about it, with the module in `checker/` that checks the claim.
# Each has `check(model, claim, evidence) -> str`, which raises `Rejected` or returns what is proved as a sentence.
_CHECKERS = {
    ("RDAG", "existence"): "thresholds",
    ("RDAG", "rank_m"): "generic_rank",
    ("RDAG", "equals_rcon"): "criteria",
    ("RDAG", "is_group"): "criteria",
    ("RDAG", "is_submodel"): "submodel",
    ("RDAG", "mle"): "estimate",
    ("RDAG", "linked_mle"): "linked_estimate",
    ("RDAG", "equivalent_models"): "equivalence",
    ("PathDiagram", "bounded"): "bounded_likelihood",
    ("PathDiagram", "sample_covariance"): "diagram_estimate",
    **{(kind, "is_independent"): "independence" for kind in ("RDAG", "RCON", "PathDiagram")},
    **{(kind, "is_faithful"): "faithfulness" for kind in ("RDAG", "RCON", "PathDiagram")},
    **{(kind, "dimension"): "identifiability" for kind in ("RDAG", "RCON", "PathDiagram")},
    ("RCON", "weak"): "rcon_thresholds",
    ("RCON", "mle"): "undirected_estimate",
    ("RCON", "is_submodel"): "submodel",
}


def verify(certificate: object) -> Verdict:
    """Check a certificate, without trusting the search that made it.

    The verdict is falsy, with the reason, unless the evidence proves the claim. That says nothing of the claim itself.
    Linked fits, undirected thresholds and one rule for the thresholds of path diagrams are proved by the checker's
    own code to begin with, so for them this is no second opinion.

    Parameters
    ----------
    certificate : dict
        A result's ``.certificate``, or the same loaded from JSON.
    """
    try:
        require(isinstance(certificate, dict), "expected a dict, such as the .certificate of a proved result")
        version, model, claim, evidence = fields(certificate, "format", "model", "claim", "evidence")
        require(version == FORMAT, f"the format is not {FORMAT!r}")
        model = read_model(model)
        modules = {key: module for (kind, key), module in _CHECKERS.items() if kind == model.kind}
        keys = [key for key in modules if isinstance(claim, dict) and key in claim]
        require(len(keys) == 1, f"a claim about this {model.kind} needs exactly one of the keys {', '.join(modules)}")
        checker = import_module(f"{__package__}.checker.{modules[keys[0]]}")
        return Verdict("The certificate is valid", True, checker.check(model, claim, evidence))
    except Rejected as rejection:
        reason = str(rejection)
    except MemoryError:
        reason = "there is not enough memory to check it"
    except (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
        reason = f"it is damaged ({type(error).__name__}: {str(error)[:200]})"
    return Verdict("The certificate is rejected", False, reason, proved=False)
