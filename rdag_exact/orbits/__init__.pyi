from .stability_result import Stability as Stability
from .stability_result import stability as stability
