"""The one-dimensional experiments behind the Over-sharpening and Theory views.

`sharpening` measures what each step does to a density estimate, against one of the `known_densities` or by
cross-validation. `theory` solves the anti-diffusion equation and compares it with the engine.
"""

from . import theory
from .known_densities import TRUE_DENSITIES
from .sharpening import (
    FOLDS,
    HeldOutSharpening,
    KnownSharpening,
    Sharpening,
    column_bandwidth,
    sharpen_column,
    sharpen_known,
)
from .theory import AntiDiffusion, Instability, Supervision, VarianceLaw
