"""What any web application needs: a listener, jobs in worker processes, a cache and guards.

It knows nothing of Dash or of clustering.
"""

from . import bundles, security
from .cache import Cache
from .jobs import Job, Jobs, WorkerLost
from .listening import Listener
from .worker import Cancelled, Link
