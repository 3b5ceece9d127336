"""Check `equals_rcon` on Ψ = (I − Λ)ᵀΩ⁻¹(I − Λ), and `is_group` on the product of two general matrices of A(G,c)."""

from typing import Any

from .monomial_matrices import Product, check_pattern, concentration, dimension, general_matrix
from .reading import Model, characteristic, fields


def check(model: Model, claim: Any, evidence: Any) -> str:
    """Return what is proved, or raise `Rejected`."""
    holds, written = fields(claim, "is_group" if "is_group" in claim else "equals_rcon", "characteristic")
    (entries,), modulus = fields(evidence, "entries"), characteristic(written)
    if "is_group" in claim:
        g, h = (general_matrix(model, symmetric=False, shift=shift) for shift in (0, dimension(model)))
        check_pattern(holds, entries, Product(g, h), model, symmetric=False, modulus=modulus)
        field = f"the algebraic closure of F_{modulus}" if modulus else "the real numbers"
        if holds:
            return f"Over {field}, A(G,c) is closed under multiplication, and so is a group (Lemma B.1)."
        return f"Over {field}, A(G,c) is not closed under multiplication, and so is not a group."
    check_pattern(holds, entries, concentration(model), model, symmetric=True, modulus=modulus)
    fact = f"Ψ {'has every' if holds else 'lacks a'} zero or equality of the RCON model, as a polynomial identity"
    if modulus:
        return f"{fact} in characteristic {modulus}."
    if holds:
        return f"{fact}. So the RDAG model lies in its RCON model and, having the same dimension, equals it."
    return f"{fact}. So the RDAG model differs from its RCON model."
