"""`verify`: hand a certificate to the checker of its claim."""

from importlib import import_module

from .checker.reading import FORMAT, Rejected, fields, read_model, require
from .verdict import Verdict

# The key that names a claim, and its module in `checker/`. Each has `check(model, claim, evidence) -> str`.
_CHECKERS = {
    "existence": "thresholds",
    "rank_m": "generic_rank",
    "equals_rcon": "rcon_equality",
    "is_group": "group",
    "is_submodel": "submodel",
    "mle": "estimate",
}


def verify(certificate: object) -> Verdict:
    """Check a certificate, with code that shares nothing with the search that made it.

    The check is deterministic. It rebuilds every matrix from the certificate's model.

    Parameters
    ----------
    certificate : dict
        A result's ``.certificate``, or the same loaded from JSON.

    Returns
    -------
    Verdict
        Truthy if the evidence proves the claim. Falsy, with the reason, for anything else: that says nothing
        about the claim itself.
    """
    try:
        require(isinstance(certificate, dict), "expected a dict, such as the .certificate of a proved result")
        version, model, claim, evidence = fields(certificate, "format", "model", "claim", "evidence")
        require(version == FORMAT, f"the format is not {FORMAT!r}")
        kinds = [kind for kind in _CHECKERS if isinstance(claim, dict) and kind in claim]
        require(len(kinds) == 1, f"the claim must have exactly one of the keys {', '.join(_CHECKERS)}")
        checker = import_module(f"{__package__}.checker.{_CHECKERS[kinds[0]]}")
        return Verdict("The certificate is valid", True, checker.check(read_model(model), claim, evidence))
    except Rejected as rejection:
        reason = str(rejection)
    except MemoryError:
        reason = "there is not enough memory to check it"
    except (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
        reason = f"it is damaged ({type(error).__name__}: {str(error)[:200]})"
    return Verdict("The certificate is rejected", False, reason, proved=False)
