import numpy as np
import pytest
from sklearn import metrics

from meanshift_lab.core import adjusted_rand
from meanshift_lab.core.scores.rand_indices import agreement


@pytest.mark.parametrize("seed", range(4))
def test_indices_agree_with_scikit_learn_on_repeated_rows(seed):
    rng = np.random.default_rng(seed)
    known = rng.integers(4, size=200)
    labels = np.where(rng.random(200) < 0.6, known, rng.integers(6, size=200))
    weights = rng.integers(4, size=200) if seed else np.ones(200, dtype=int)
    copies = known.repeat(weights), labels.repeat(weights)
    found = agreement(np.array(list("abcd"))[known], labels, weights=weights)
    pairs = metrics.pair_confusion_matrix(*copies)
    assert (found.table == metrics.cluster.contingency_matrix(*copies)).all()
    assert found.adjusted_rand == pytest.approx(metrics.adjusted_rand_score(*copies))
    assert found.rand == pytest.approx(metrics.rand_score(*copies))
    assert found.fowlkes_mallows == pytest.approx(metrics.fowlkes_mallows_score(*copies))
    assert found.jaccard == pytest.approx(pairs[1, 1] / (pairs.sum() - pairs[0, 0]))


@pytest.mark.parametrize("weights", [None, [0.1, 0.7, 0.3]])
@pytest.mark.parametrize(
    ("a", "b", "expected"), [([0, 0, 0], [5, 5, 5], 1), ([0, 1, 2], [2, 0, 1], 1), ([0, 0, 0], [0, 1, 2], 0)]
)
def test_trivial_partitions(a, b, expected, weights):
    assert adjusted_rand(a, b, weights=weights) == pytest.approx(expected)


def test_very_many_labels_need_no_table():
    labels = np.arange(100_000)
    assert adjusted_rand(labels // 2, labels // 4) == pytest.approx(0.5, abs=1e-4)
    with pytest.raises(ValueError, match="too large"):
        agreement(labels, labels)
