from .augmented import augmented_matrix as augmented_matrix
from .matrices import coefficient_matrix as coefficient_matrix
from .matrices import concentration as concentration
from .matrices import covariance as covariance
from .matrices import parametrisation as parametrisation
from .matrices import variance_matrix as variance_matrix
from .names import colour_symbols as colour_symbols
from .points import ModelPoint as ModelPoint
