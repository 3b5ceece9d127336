from .any_model import thresholds as thresholds
from .rcon.completion import generic_completion_rank as generic_completion_rank
from .rdag.augmented import generic_rank as generic_rank
from .rdag.augmented import subspace_bound as subspace_bound
from .result import Thresholds as Thresholds
from .unknown import UnknownThreshold as UnknownThreshold
