from .containment import is_same_model as is_same_model
from .containment import is_submodel as is_submodel
from .groups import is_group as is_group
from .orientation import find_orientation as find_orientation
from .rcon_equality import equals_rcon as equals_rcon
