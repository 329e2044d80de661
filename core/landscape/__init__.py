"""What mean shift climbs, on a grid in the plane: the height of the `hill`, and the `basins` of its peaks."""

from .basins import map_basins
from .hill import hill_on_grid
