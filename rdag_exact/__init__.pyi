from .algebra import *
from .data import *
from .errors import *
from .estimation import *
from .ideals import *
from .inference import *
from .laws import *
from .models import *
from .orbits import *
from .parametrisations import *
from .proofs import *
from .ranks import *
from .search import *
from .selection import *
from .structure import *

__version__: str
