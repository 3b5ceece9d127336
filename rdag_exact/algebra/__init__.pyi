from .root_expression import AlgebraicRoot as AlgebraicRoot
from .root_expression import minimal_polynomial as minimal_polynomial
