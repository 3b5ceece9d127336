from .verdict import Verdict as Verdict
from .verification import verify as verify
