"""The clustering methods that the page offers.

Each is one `Method` record. The sidebar, the link, the run, its sweep, its reruns and the exported script all follow
from the record, so no other code asks which method is in use.
"""

from meanshift_lab.components.model.methods.auto import AUTO
from meanshift_lab.components.model.methods.clues import CLUES
from meanshift_lab.components.model.methods.mean_shift import KERNEL, NEIGHBOURS
from meanshift_lab.components.model.methods.rivals import K_MEANS, MIXTURE
from meanshift_lab.components.model.methods.segment import SEGMENT

METHODS = {
    "auto": AUTO,
    "kernel": KERNEL,
    "neighbours": NEIGHBOURS,
    "clues": CLUES,
    "kmeans": K_MEANS,
    "mixture": MIXTURE,
    "segment": SEGMENT,
}
SWEEPS = {name: method.sweep for name, method in METHODS.items() if method.sweep}


def methods_with(*settings: str) -> list[str]:
    """The names of the methods that have any of these settings."""
    return [name for name, method in METHODS.items() if set(settings) & set(method.settings)]
