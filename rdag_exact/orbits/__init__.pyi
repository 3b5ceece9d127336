from .result import Stability as Stability
from .result import stability as stability
