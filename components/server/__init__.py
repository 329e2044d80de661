"""What any web application needs: jobs, a cache and guards.

It knows nothing of Dash or of clustering.
"""

from . import bundles, security
from .cache import Store
from .jobs import Cancelled, Crowd, Jobs

__all__ = ["Cancelled", "Crowd", "Jobs", "Store", "bundles", "security"]
