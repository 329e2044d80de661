import numpy as np
import pytest

from meanshift_lab.core.engine.joining.tracks import Tracks


@pytest.mark.parametrize("seed", range(20))
def test_wandering_paths_join_only_nearby_steps_and_never_in_a_circle(seed):
    random = np.random.default_rng(seed)
    n_columns, radius = 1 + seed % 3, 0.1
    paths, places = np.arange(200), random.uniform(-1, 1, (200, n_columns))
    tracks, starts, onward, last = Tracks(200, radius, np.zeros(n_columns)), np.empty((0, n_columns)), {}, None
    for _ in range(30):
        meeting = tracks.meet(paths, places)
        paths, moved = paths[meeting.goes_on], places[meeting.goes_on]
        steps = len(starts) + np.arange(len(paths))
        starts = np.vstack([starts, moved])
        following = tracks.leave(meeting, paths, moved, steps)
        assert np.linalg.norm(starts[following] - places, axis=1).max() <= radius
        onward |= {} if last is None else dict(zip(last, following, strict=True))
        last, places = steps, moved + random.normal(0, 0.08, moved.shape)
    assert 0 < len(paths) < 100
    for step in range(len(starts)):
        for _ in starts:
            if (step := onward.get(step)) is None:
                break
        assert step is None
