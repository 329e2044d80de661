"""The estimators keep scikit-learn's conventions, and work in its tools."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_dataframe_column_names_consistency, check_estimator

from meanshift_lab import core
from meanshift_lab.estimators import Auto, Clues, MeanShift
from tests.datasets import three_blobs

MODELS = [MeanShift(), MeanShift(kernel="gaussian", assign_labels="path"), Auto(), Clues()]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_scikit_learns_own_checks(model):
    results = check_estimator(model, on_fail=None)
    assert {each["check_name"]: each["exception"] for each in results if each["status"] == "failed"} == {}
    assert "check_sample_weight_equivalence_on_dense_data" in {each["check_name"] for each in results}
    check_dataframe_column_names_consistency(type(model).__name__, model)


@pytest.mark.parametrize("model", [MeanShift(bandwidth=0.8), Auto(), Clues()], ids=repr)
def test_a_pipeline_on_a_frame_with_weights(model):
    points, truth = three_blobs(150)
    frame = pd.DataFrame(points * [1, 1000], columns=["length", "mass"])
    pipeline = make_pipeline(StandardScaler(), model).set_output(transform="pandas")
    labels = pipeline.fit_predict(frame, **{f"{pipeline.steps[-1][0]}__sample_weight": 1 + (truth == 2)})
    assert core.adjusted_rand(labels, truth) == 1
    assert pipeline.predict(frame).tolist() == labels.tolist()
    assert model.run_.sizes.tolist() == [100, 50, 50]
    assert model.feature_names_in_.tolist() == list(model.run_.columns) == ["length", "mass"]


@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_rows_without_weight_are_labelled_as_new_rows_are(model):
    points, has_weight = three_blobs(90, gap=4)[0], np.arange(90) % 4 > 0
    labels = model.fit_predict(points, sample_weight=has_weight)
    assert labels.tolist() == model.fit(points[has_weight]).predict(points).tolist()


@pytest.mark.parametrize("scoring", [None, "adjusted_rand_score"])
def test_a_grid_search_finds_the_right_parameter(scoring):
    points, truth = three_blobs(150)
    for model, name, values in ((MeanShift(), "bandwidth", [0.5, 4, 50]), (Auto(), "n_clusters", [1, 3, 6])):
        search = GridSearchCV(model, {name: values}, scoring=scoring, cv=2).fit(points, truth)
        assert search.best_params_ == {name: values[1]}
        assert np.isfinite(search.cv_results_["mean_test_score"]).all()


def test_the_supervised_estimators_give_the_librarys_results():
    points = three_blobs(120, gap=5)[0]
    model, best = Auto(4).fit(points), core.auto(points, n_clusters=4)
    assert (model.labels_.tolist(), model.verdict_, model.n_clusters_) == (best.labels.tolist(), best.verdict, 4)
    model, best = Clues(index="ch").fit(points), core.clues(points, index="ch")
    assert (model.labels_.tolist(), model.k_, model.score_) == (best.labels.tolist(), best.k, best.score)


def test_without_scikit_learn_the_message_says_what_to_install():
    script = "import sys; sys.modules['sklearn'] = None; import meanshift_lab.estimators"
    assert (
        "pip install -U scikit-learn"
        in subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
    )
