from .burnside import count_models as count_models
from .enumeration import all_models as all_models
