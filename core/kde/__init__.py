"""Kernel density estimation.

Mean shift climbs a kernel density estimate. Here are the kernels, the bandwidth that is chosen when the user gives
none, and the estimate on a grid for contours and curves.
"""

from .bandwidth import choose_bandwidth
from .grid import density_on_grid
from .kernels import KERNELS, Kernel, ScaledKernel, kernel_named
