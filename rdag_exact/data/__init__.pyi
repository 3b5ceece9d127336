from .files.reader import read_covariance as read_covariance
from .files.reader import read_sample as read_sample
from .heads import frets_heads as frets_heads
from .sample import Sample as Sample
