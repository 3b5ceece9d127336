from . import families as families
from .colouring import Own as Own
from .directed import RDAG as RDAG
from .examples import example as example
from .examples import example_names as example_names
from .text_reader import parse_model as parse_model
from .text_reader import read_model as read_model
from .undirected import RCON as RCON
