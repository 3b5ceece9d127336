"""Long numbers that sympy must leave alone."""

import sympy


class Held(sympy.UnevaluatedExpr):  # type: ignore[misc]
    """A positive number whose powers are not written out, nor its roots factored. ``doit()`` releases it."""

    is_commutative = is_positive = True

    def _eval_evalf(self, prec: int) -> sympy.Expr:
        return self.args[0].evalf(prec // 3 + 5)
