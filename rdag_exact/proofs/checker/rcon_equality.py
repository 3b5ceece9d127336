"""Check a claim of `equals_rcon` on the matrix Ψ = (I − Λ)ᵀΩ⁻¹(I − Λ) itself."""

from typing import Any

from .monomial_matrices import check_pattern, concentration
from .reading import Model, characteristic, fields


def check(model: Model, claim: Any, evidence: Any) -> str:
    """Return what is proved, or raise `Rejected`."""
    holds, written = fields(claim, "equals_rcon", "characteristic")
    (entries,) = fields(evidence, "entries")
    modulus = characteristic(written)
    check_pattern(holds, entries, concentration(model), model, symmetric=True, modulus=modulus)
    fact = f"Ψ {'has every' if holds else 'lacks a'} zero or equality of the RCON model, as a polynomial identity"
    if modulus:
        return f"{fact} in characteristic {modulus}."
    if holds:
        return f"{fact}. So the RDAG model lies in its RCON model and, having the same dimension, equals it."
    return f"{fact}. So the RDAG model differs from its RCON model."
