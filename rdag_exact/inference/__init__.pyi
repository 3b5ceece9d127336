from .approximations import Approximations as Approximations
from .box_law import BoxLaw as BoxLaw
from .box_law import null_law as null_law
from .critical_tables import CriticalValues as CriticalValues
from .homomorphisms import homomorphism as homomorphism
from .likelihood_ratio import LikelihoodRatioTest as LikelihoodRatioTest
from .likelihood_ratio import lrt as lrt
