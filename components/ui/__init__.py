"""The layer between the views and Dash.

A view lays out `controls`, which are bound to settings by name. A `Feed` fills its part of the page from those
settings, with `charts` for what stays and `marks` for what a `player` moves. docs/architecture.md follows one panel
through all of it.
"""

from . import charts, controls, marks
from .charts import BLUE, GREEN, GREY, MOST_CLUSTERS, ORANGE, stacked, swatch, y_name
from .colours import (
    MOST_IN_LEGEND,
    Colouring,
    Palette,
    by_cluster,
    cluster_name,
    colouring_of,
    only_largest,
    palette_of,
)
from .controls import (
    action,
    attributes,
    checkbox,
    hint,
    labelled,
    main_control,
    menu,
    once_shown,
    options,
    segments,
    select,
    sets,
    slider,
    typed,
    unless,
    when,
)
from .feed import FACTS, Feed, Message, Reply, to_json
from .player import timeline
from .projection import SCENE, Scene, scene, stage_scene, still_points
from .units import own_units
