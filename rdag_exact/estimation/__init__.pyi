from .colour_fit import ColourFit as ColourFit
from .estimator import mle as mle
from .fit import Fit as Fit
from .solution import Solution as Solution
