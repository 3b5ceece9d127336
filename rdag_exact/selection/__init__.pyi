from .results import Level as Level
from .results import Selection as Selection
from .selecting import select_model as select_model
