"""Kernel density estimation.

Mean shift climbs a kernel density estimate. Here are the kernels, the bandwidth that is chosen when the user gives
none, the estimate on a grid for contours and curves, and kernel means on a lattice for many points in few columns.
"""

from .bandwidth import choose_bandwidth
from .grid import density_on_grid
from .kernels import KERNELS, Kernel, ScaledKernel, kernel_named
from .lattice import Lattice
