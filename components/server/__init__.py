"""What any web application needs: jobs, a cache and guards.

It knows nothing of Dash or of clustering.
"""

from . import bundles, security
from .cache import Cache
from .jobs import Cancelled, Crowd, Jobs
