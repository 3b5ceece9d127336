from .model_equations import Equations as Equations
from .model_equations import equations as equations
