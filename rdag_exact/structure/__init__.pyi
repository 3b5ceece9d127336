from .groups import is_group as is_group
from .orientation import find_orientation as find_orientation
from .rcon_equality import equals_rcon as equals_rcon
