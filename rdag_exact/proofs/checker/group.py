"""Check a claim of `is_group` on the product of two general matrices of A(G,c)."""

from typing import Any

from .monomial_matrices import Product, check_pattern, dimension, general_matrix
from .reading import Model, characteristic, fields


def check(model: Model, claim: Any, evidence: Any) -> str:
    """Return what is proved, or raise `Rejected`."""
    holds, written = fields(claim, "is_group", "characteristic")
    (entries,) = fields(evidence, "entries")
    modulus = characteristic(written)
    g, h = (general_matrix(model, symmetric=False, shift=shift) for shift in (0, dimension(model)))
    check_pattern(holds, entries, Product(g, h), model, symmetric=False, modulus=modulus)
    field = f"the algebraic closure of F_{modulus}" if modulus else "the real numbers"
    if holds:
        return f"Over {field}, A(G,c) is closed under multiplication, and so is a group (Lemma B.1)."
    return f"Over {field}, A(G,c) is not closed under multiplication, and so is not a group."
