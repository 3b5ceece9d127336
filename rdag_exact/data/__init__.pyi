from .heads import frets_heads as frets_heads
from .reader import read_sample as read_sample
from .sample import Sample as Sample
