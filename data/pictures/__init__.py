"""Pictures in and out: a PNG or JPEG as a table of pixels in L*a*b*, and colours or labels as a picture again."""

from .lab import from_lab, to_lab
from .picture import COLOURS, Picture
from .reading import is_picture, read_picture
