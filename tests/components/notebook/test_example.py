"""The example notebook runs, and gives the paper's numbers."""

from pathlib import Path

import pytest

nbformat = pytest.importorskip("nbformat", reason="the packages of tests/requirements.txt are missing")
nbclient = pytest.importorskip("nbclient", reason="the packages of tests/requirements.txt are missing")

NOTEBOOK = Path(__file__).resolve().parents[3] / "docs" / "paper.ipynb"
AS_PRINTED = """
assert [len(runs[k].modes) for k in (100, 200, 150)] == [10, 4, 6]
assert core.adjusted_rand(supervised.labels, ring["truth"]) == 1
assert table_1.to_numpy().tolist() == [
    [17, -0.45, 3.27, -1.39, -1.39],
    [19, 1.61, 3.62, -1.39, -0.60],
    [32, 1.11, 3.78, 1.62, -1.39],
    [18, 2.03, 3.75, 1.42, 1.40],
    [11, 2.83, 3.58, -1.39, 2.17],
], table_1
upper = table_2.to_numpy()[np.triu_indices(5, 1)].tolist()
assert upper == [-0.08, 0.38, 0.37, 0.44, 0.36, 0.22, -0.01, 0.03, 0.44, 0.14], table_2
assert (len(six.modes), [separation[pair].round(2) for pair in pairs]) == (6, [-0.10, -0.17]), separation
assert trail.interval[0] < 0.5 < trail.interval[1] and trail.divergence < trail.reconvergence
assert core.adjusted_rand(lab.labels, prostate["cluster"]) == 1
"""


def test_the_notebook_is_kept_without_outputs_and_rebuilds_the_paper(tmp_path):
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    notebook.cells.append(nbformat.v4.new_code_cell(AS_PRINTED))
    nbclient.execute(notebook, cwd=tmp_path, timeout=120)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
    assert sum("application/vnd.plotly.v1+json" in output.get("data", {}) for output in outputs) == 11
