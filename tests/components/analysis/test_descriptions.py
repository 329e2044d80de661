"""What sets each cluster apart, its names, and its single rows."""

import io
from urllib.parse import urlencode

import numpy as np
import pandas as pd
import pytest
from plotly.io.json import to_json_plotly
from scipy import stats

from meanshift_lab import data
from meanshift_lab.components import analysis, exports, page
from meanshift_lab.components.analysis.traits import contrasts
from meanshift_lab.components.exports.script import script_text
from meanshift_lab.components.model import clustering
from tests.customers import INCOME, SPENDING, as_file, customers, opening
from tests.datasets import asking

FRAME, TRUTH = customers()
FIVE = {"columns": "3,4", "method": "kernel", "bandwidth": "8"}
BY_X = {"columns": "0", "method": "kernel", "bandwidth": "2", "scaling": "none"}


def mall(frame=FRAME, **query):
    return opening(as_file(frame), **FIVE | query)


def two_groups(n_rows, **columns):
    """The first `n_rows` are cluster 0, and as many more are cluster 1."""
    return pd.DataFrame(
        {"x": np.repeat([0.0, 30], n_rows) + np.random.default_rng(0).normal(size=2 * n_rows), **columns}
    )


def test_a_sentence_quotes_the_medians_of_the_cluster_and_of_the_rest():
    middle, rich, *_ = analysis.descriptions(mall())
    own, rest = (FRAME[rows].median(numeric_only=True) for rows in (TRUTH == 1, TRUTH != 1))
    assert rich.sentence.startswith("45 rows: ")
    for name in (INCOME, SPENDING):
        assert f"high {name} ({own[name]:g} against {rest[name]:g})" in rich.sentence
        assert f"middling {name} (mostly " in middle.sentence
    assert f"low Age ({own['Age']:g} against {rest['Age']:g})" in rich.also
    assert f"Gender is “Female” in {(FRAME['Gender'][TRUTH == 1] == 'Female').mean():.0%}" in rich.also
    assert "CustomerID" not in rich.also


def test_columns_are_ranked_by_the_two_sample_statistic_and_noise_is_left_out():
    random = np.random.default_rng(1)
    shifts = {"noise": 0, "weak": 1.5, "strong": 12}
    frame = pd.DataFrame({name: random.normal(size=200) + np.repeat([0, by], [120, 80]) for name, by in shifts.items()})
    request = asking(frame, method="kernel", bandwidth="2", scaling="none")
    assert analysis.ranked_columns(request) == ["strong", "weak", "noise"]
    assert [each.split()[:2] for each in analysis.descriptions(request)[1].sentence[9:].split("), ")] == [
        ["high", "strong"],
        ["high", "weak"],
    ]
    expected = stats.ks_2samp(frame["weak"][:120], frame["weak"][120:]).statistic
    assert expected <= contrasts(request).strengths[0, 1] <= expected + 0.05


def test_a_sentence_tells_a_cluster_from_its_lookalike_before_it_repeats_itself():
    random = np.random.default_rng(0)
    size, shape = np.repeat([0, 0, 9, 9], [150, 100, 40, 30]), np.repeat([0, 20, 0, 20], [150, 100, 40, 30])
    frame = pd.DataFrame(dict.fromkeys("abcd", size) | {"shape": shape}) + random.normal(size=(320, 5))
    described = analysis.descriptions(asking(frame, method="kernel", bandwidth="3", scaling="none"))
    assert "low shape" in described[2].sentence
    assert "high shape" in described[3].sentence


def test_flags_equal_medians_and_rings_are_worded_for_what_they_are():
    often = np.r_[np.tile([0, 0, 0, 0, 9.5], 20), np.tile([0, 0, 0, 9.5, 7], 20)] * np.repeat([0, 1], 100)
    request = asking(two_groups(100, flag=np.repeat([1, 0], 100)), **BY_X | {"columns": "0,1"})
    assert "flag in 100% (against 0%)" in analysis.descriptions(request)[0].sentence
    request = asking(two_groups(100, often=often).eval("often = often / 100"), **BY_X)
    assert analysis.descriptions(request)[1].also == "Also: high often (mean 0.033 against 0)."
    wide = np.r_[np.random.default_rng(1).normal(size=100), np.tile([-9.5, 9.5], 50) + np.linspace(0, 1, 100)]
    assert "widely spread wide" in analysis.descriptions(asking(two_groups(100, wide=wide), **BY_X))[1].also


def test_one_cluster_and_weights():
    assert analysis.descriptions(mall(bandwidth="900"))[0].sentence.startswith("200 rows, all in one cluster: Annual")
    times = np.arange(200) % 3
    weighted = analysis.descriptions(mall(FRAME.assign(times=times), weights="5"))
    repeated = analysis.descriptions(mall(FRAME.loc[FRAME.index.repeat(times)]))
    assert [each.sentence.split(":")[1] for each in weighted] == [each.sentence.split(":")[1] for each in repeated]
    assert weighted[0].sentence.startswith(f"70 rows of weight {times[:70].sum()}:")


def test_a_text_column_is_broken_down_and_identifiers_are_not():
    frame = FRAME.assign(
        name=[f"person {at}" for at in range(200)], shop=np.random.default_rng(5).choice([*"abc", None], 200)
    )
    gender, shop = analysis.breakdowns(mall(frame))
    assert (gender.name, shop.name) == ("Gender", "shop")
    assert shop.shares == pytest.approx(
        pd.crosstab(TRUTH, frame["shop"].fillna("(blank)"), normalize="index")[shop.values].to_numpy()
    )
    assert [gender.values[each] for each in gender.over_represented(1)] == ["Female"]


def test_chance_alone_is_seldom_called_over_represented():
    random = np.random.default_rng(2)
    noise = {f"c{at}": random.choice([*"abcdef"], 200, p=[0.4, 0.3, 0.2, 0.05, 0.03, 0.02]) for at in range(100)}
    found = analysis.breakdowns(mall(FRAME.assign(**noise)))
    assert found[0].name == "Gender"
    assert sum(each.is_over.any() for each in found[1:]) <= 8


def test_typical_borderline_and_outlying_rows():
    x = np.r_[np.random.default_rng(3).normal(size=300) + np.repeat([0, 4.2], [170, 130]), -7]
    request = asking({"x": x}, method="neighbours", k="90")
    lists, labels = analysis.row_lists(request, 0), clustering(request).run.labels
    assert x[lists.typical[0]] == pytest.approx(np.median(x[labels == 0]), abs=0.02)
    assert x[lists.borderline[0]] == pytest.approx(x[labels == 0].max(), abs=0.2)
    assert lists.outlying[0] == 300
    assert sorted([*lists.typical, *lists.borderline, *lists.outlying]) == np.flatnonzero(labels == 0).tolist()


def test_an_outlying_row_is_told_by_the_column_in_which_it_is_farthest_off():
    frame = two_groups(101, debt=np.tile([0, 0, 0, 700.5, 90], 41)[:202])
    frame.loc[0, "debt"] = 9000
    request = asking(frame, columns="0,1", method="kmeans", centres="1")
    run = clustering(request).run
    assert analysis.oddities(request, run.points[:1], run.labels[:1]) == ["debt (9,000 against 0)"]


def named(request, names):
    keys = analysis.cluster_keys(request)
    return urlencode({keys[cluster]: name for cluster, name in names.items()})


def test_a_name_stays_with_its_rows():
    five = mall(method="auto", clusters="5")
    names = named(five, {0: "Average", 4: " Thrifty\x1b\n"})
    assert analysis.cluster_names(mall(names=names)) == {0: "Average", 4: "Thrifty"}
    split = mall(method="auto", clusters="5", splits=str(clustering(five).result.nodes[0]), names=names)
    assert analysis.cluster_names(split) == {clustering(split).run.labels[-1]: "Thrifty"}
    assert analysis.cluster_names(mall(columns="2", names=names)) == {}


@pytest.mark.parametrize("n_rows", [20, 3000])
def test_a_name_follows_a_cluster_that_keeps_most_of_its_rows(n_rows):
    """Each further column moves more rows of cluster 0 to cluster 1."""
    order = np.arange(2 * n_rows) / n_rows
    frame = pd.DataFrame({f"x{kept}": 30.0 * (order >= kept) + order for kept in (1, 0.95, 0.9, 0.6)})
    runs = [asking(frame, **BY_X | {"columns": str(at)}) for at in range(4)]
    first = [int(clustering(run).run.labels[0]) for run in runs]

    def shown(at, names):
        return analysis.cluster_names(runs[at].under(runs[at].settings.changed(names=names)))

    names = named(runs[0], {first[0]: "Low"})
    assert [shown(at, names) for at in range(4)] == [*({cluster: "Low"} for cluster in first[:3]), {}]
    both = f"{names}&{named(runs[2], {first[2]: 'Lowest'})}&malformed=x"
    assert (shown(0, both), shown(2, both)) == ({first[0]: "Low"}, {first[2]: "Lowest"})


def test_a_column_that_is_left_out_for_its_gaps_still_describes_the_clusters():
    pay = np.where(np.arange(200) % 3, np.nan, np.repeat([100.5, 900.5], 100) + np.arange(200) % 7)
    request = asking(two_groups(100, pay=pay), method="kernel", bandwidth="2")
    assert analysis.ranked_columns(request) == ["x"]
    assert analysis.descriptions(request)[1].also.startswith("Also: high pay (90")


@pytest.mark.parametrize("name", ["=1+1", "<b>x</b>%{y}", "007", "''' \"\"\" \\", "常連"])
def test_names_are_in_every_export_and_stay_text(name, tmp_path, monkeypatch):
    raw = as_file(FRAME.replace("Male", "Männlich"), sep=";").decode().encode("cp1252")
    request = opening(raw, **FIVE, names=named(mall(), {1: name}), confidence="1")
    in_csv = f"'{name}" if name[0] == "=" else name
    for kind in ("csv", "xlsx", "modes", "variances", "paths"):
        content = io.BytesIO(exports.EXPORTS[kind].make(request))
        frame = pd.read_excel(content, engine="openpyxl", dtype=str) if kind == "xlsx" else data_frame(content, kind)
        assert set(frame["cluster_name"][frame["cluster"] == "1"]) == {name if kind == "xlsx" else in_csv}
        assert frame["cluster_name"][frame["cluster"] != "1"].isna().all()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.argv", ["script.py"])
    (tmp_path / "mall.csv").write_bytes(raw)
    exec(script_text(request), {})
    assert (tmp_path / "mall-clusters.csv").read_bytes() == exports.EXPORTS["csv"].make(request)
    assert data.read_table(tmp_path / "mall-clusters.csv")["confidence"].between(0.9, 1).all()
    (tmp_path / "mall.csv").write_bytes(as_file(customers((20, 30, 40, 50, 60))[0]))
    exec(script_text(request), {})
    assert data.read_table(tmp_path / "mall-clusters.csv")["cluster_name"].isna().all()


def data_frame(content, kind):
    is_utf8 = content.getvalue().startswith(b"\xef\xbb\xbf")
    return pd.read_csv(content, sep=";" if kind == "csv" else ",", dtype=str, encoding="utf-8" if is_utf8 else "cp1252")


def test_every_feed_that_shows_clusters_has_their_names_and_no_chart_reads_them_as_markup():
    request = opening(as_file(FRAME), as_file(FRAME), columns="3,4", clusters="5", names=named(mall(), {0: "<b>Zed"}))
    feeds = {feed.name: feed for feed in page.FEEDS}
    wanted = (
        "explore steering medians categories row-lists separation outcome silhouettes trail variances stability shapes"
    )
    for name in [*wanted.split(), "new-rows"]:
        values = feeds[name].render(request.under(request.settings.only(feeds[name].fields)))
        assert "Zed" in to_json_plotly(values), name
        figures = [value for output, value in values.items() if output.endswith(".figure")]
        assert not [each for each in figures if "<b>Zed" in repr((each["data"], each["layout"] | {"meta": None}))], name
