"""What the page shows, computed from the settings with no Dash.

The stages are table, points, run and scores. Each takes a `Request`, declares the settings that it reads, and is cached
on those, so every panel and export shares one result.
"""

from .methods import METHODS, SWEEPS, methods_with
from .methods.clues import rung_candidates
from .methods.mean_shift import EXTRAS, trial_candidates
from .methods.record import Candidate, Candidates, Method, Sweep
from .parsers import as_text
from .points import (
    Dataset,
    column_choices,
    column_name,
    column_position,
    dataset,
    known_labels,
    preparing_options,
    reading_options,
    row_weights,
    table,
    total_weight,
)
from .queries import check_known, with_values, without_outdated
from .request import FROM_PYTHON, Download, OwnLessons, Request, ServerState, Upload, cached_on, new_id
from .run import Clustering, candidates, clustering, is_stray, method_call, method_settings, reruns, suggested_bandwidth
from .saved import KEPT, SAVED, project_of, project_query
from .scoring import SCORED, pinned_scores, scores, timeline_steps
from .settings import (
    AXES,
    DENSITIES,
    EXPERIMENTS,
    FIRST_SAMPLE,
    LANDSCAPES,
    OWN_COLUMN,
    PANELS,
    POINTS,
    PRIVATE,
    READING,
    RUN,
    SCORE_CHOICES,
    TABLE,
    UNITS,
    UPLOAD,
    VIEWS,
    SettingError,
    Settings,
    schema,
)
