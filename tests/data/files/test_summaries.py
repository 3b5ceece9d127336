import re
from operator import methodcaller

import numpy as np
import pandas as pd
import pytest

import rdag_exact as rd


@pytest.fixture
def read(tmp_path):
    def run(content, **options):
        (tmp_path / "data.csv").write_text(content, "utf-8")
        return rd.read_sample(tmp_path / "data.csv", **options)

    return run


def scores(n, seed=0, width=3):
    return pd.DataFrame(np.random.default_rng(seed).normal(50, 10, (n, width)).round(1)).add_prefix("x")


@pytest.mark.parametrize("n", [7, 40, 2500])
@pytest.mark.parametrize("labels", ["English", "foreign", "none"])
@pytest.mark.parametrize("statistics", [["mean"], ["count", "mean"], ["mean", "std"], ["sum"], ["var"], "describe"])
def test_summaries_are_refused_whatever_their_labels(read, n, labels, statistics):
    data = scores(n)
    below = (data.describe() if statistics == "describe" else data.agg(statistics)).round(2)
    if labels == "foreign":
        below.index = [f"統計{k}" for k in range(len(below))]
    rows = str(list(range(n + 2, n + 2 + len(below))))[1:-1]
    with pytest.raises(rd.DataError, match=rf"summary.*skip_rows=\[{rows}\]"):
        read(pd.concat([data, below]).to_csv(index=labels != "none"))


@pytest.mark.parametrize(
    ("content", "rows"),
    [
        ("id,x,y\na,1,2\nb,3,5\nc,6,4\nMedian,3,4\n", "5"),
        ("id,x,y\na,1,2\nb,3,5\nc,6,4\nMax,6,5\n", "5"),
        ("id,x,y\na,1,2\nb,3,5\nc,6,4\nM,3.33,3.67\nSD,2.52,1.53\n", "5, 6"),
        ("id,x,y\na,1,2\nb,3,5\nc,6,4\nN,3,3\n", "5"),
        ("id;x;y\n1;1;2\n2;3;5\n3;6;4\n\nØ;3,33;3,67\n", "6"),
        ("id,x\nMean,9.1\nStd. Deviation,2\na,1\nb,3\n", "2, 3"),
        ("id,x\na,1\nb,3\nMean,2\nc,5\nd,8\nMean,6.5\n", "4, 7"),
        ("id,x,y\na,1,2\nb,3,5\nc,6,4\nSkewness,0.3,-0.1\n", "5"),
        ("id,x,y\nMean,3.3,3.7\na,1,2\nb,3,5\nc,6,4\n", "2"),
        (scores(9).to_csv() + "Schiefe,0.3,-0.1,0.2\n", "11"),
        (pd.concat([scores(30, 1), scores(30, 1).agg(["median"])]).round(2).to_csv(index=False), "32"),
        (scores(9).describe().to_csv(), "2, 3, 4, 5, 6, 7, 8, 9"),
    ],
)
def test_labelled_summaries(read, content, rows):
    with pytest.raises(rd.DataError, match=rf"skip_rows=\[{rows}\]"):
        read(content)


@pytest.mark.parametrize(
    "content",
    [
        "name,x,y\nAnn,1,2\nBob,3,5\nMin,2,4\nMax,3,1\n",
        "id,x,y\nK,1,2\nL,3,5\nM,2,4\nN,4,1\n",
        "sex,x,y\nF,1,2\nF,3,5\nF,4,4\nM,3,4\n",
        "rating,x,y\ngood,1,2\npoor,3,5\naverage,7,1\n",
        "a,b,y\n150,10,3.1\n200,10,4.7\n150,30,2.2\n200,30,8.5\n175,20,5.9\n",
        "t,x,y\n" + "".join(f"{k},{k * k},{2**k}\n" for k in range(12)),
        "x,y,z\n" + "3,3,3\n" * 9,
        "a,b,y\n150,10,103.1\n200,10,144.7\n150,30,122.2\n200,30,168.4\n175,20,134.6\n",
        pd.DataFrame([*np.random.default_rng(0).integers(1, 6, (60, 12)), [3] * 12]).add_prefix("q").to_csv(),
        scores(9).to_csv() + "9b,50.3,41.1,60.2\n",
    ],
)
def test_observations_that_resemble_summaries_are_kept(read, content):
    assert read(content).n == content.count("\n") - 1


def test_random_tables_are_kept(read):
    rng = np.random.default_rng(0)
    for seed in range(60):
        n, width = rng.integers(4, 30), rng.integers(1, 5)
        likert = pd.DataFrame(rng.integers(1, 6, (n + 1, width))).add_prefix("q")
        for data in scores(n + 1, seed, width), likert:
            assert read(data.to_csv(index=bool(seed % 2))).n == n + 1


def test_a_row_of_units_gets_a_hint(read):
    with pytest.raises(rd.DataError, match=r"row of units, leave it out with skip_rows=\[2\]"):
        read("x,y\ncm,kg\n1,2\n").matrix()


def test_spss_and_stated_codes_are_missing(read):
    sample = read("x;y\n1;#NULL!\n2;-999,00\n3;0,5\n", mean="zero", drop_incomplete=True, missing=[-999])
    assert list(sample.matrix() * 2) == [6, 1]


def appended(data, statistics, above=False):
    rows = pd.DataFrame([statistic(data) for statistic in statistics]).round(2)
    return pd.concat([rows, data] if above else [data, rows], ignore_index=True).to_csv(index=False)


@pytest.mark.parametrize("n", [9, 40, 2500])
@pytest.mark.parametrize("statistics", [["mean"], ["std"], ["count", "mean", "std"], ["sum"]])
def test_summaries_above_the_data(read, n, statistics):
    rows = list(range(2, 2 + len(statistics)))
    content = appended(scores(n), map(methodcaller, statistics), above=True)
    with pytest.raises(rd.DataError, match=re.escape(f"skip_rows={rows}")):
        read(content)
    assert read(content, skip_rows=rows).n == n


@pytest.mark.parametrize(
    "statistic",
    [
        lambda x: x.quantile(0.75) - x.quantile(0.25),
        pd.DataFrame.skew,
        pd.DataFrame.kurt,
        lambda x: x.std() / x.mean(),
        lambda x: 1.4826 * (x - x.median()).abs().median(),
        # No rule knows the half-width of an interval.
        lambda x: 1.96 * x.sem(),
    ],
)
def test_the_whole_run_is_listed(read, statistic):
    for run in [pd.DataFrame.mean, statistic], [statistic, pd.DataFrame.mean]:
        with pytest.raises(rd.DataError, match=r"skip_rows=\[32, 33\]"):
            read(appended(scores(30), run))


def test_a_mean_with_the_digits_of_a_long_table(read):
    data = pd.DataFrame(np.random.default_rng(0).standard_normal((2500, 2)), columns=["x", "y"])
    with pytest.raises(rd.DataError, match=r"skip_rows=\[2502\]"):
        read(pd.concat([data, data.agg(["mean"])]).to_csv(index=False))


def test_unlabelled_means_below_each_group(read):
    groups = [scores(30, seed).set_axis([label] * 30) for seed, label in enumerate("abc")]
    table = pd.concat([part for own in groups for part in (own, own.agg(["mean"]).round(2).set_axis([""]))])
    with pytest.raises(rd.DataError, match=r"skip_rows=\[32, 63, 94\]"):
        read(table.to_csv())


@pytest.mark.parametrize(
    "content",
    [
        "x,y\n1,2\n3,5\n6,4\n7,9\n4,-999\n",
        "x,y,,stat,value\n1,2,,Mean,4.25\n3,5,,SD,2.75\n6,4,,,\n7,9,,,\n8,1,,,\n",
        "cereal,x\nSmacks,110\nTotal Corn Flakes,100\nTrix,120\nWheat Chex,90\n",
        "sex,x,y\nF,6,5\nF,5,7\nM,4,4\nM,3,4\n",
        "carb,density\n0.1,0.086\n0.3,0.269\n0.5,0.446\n0.6,0.538\n0.7,0.626\n0.9,0.782\n",
    ],
)
def test_codes_side_tables_names_and_trends_are_no_summaries(read, content):
    assert read(content).n == content.count("\n") - 1


def test_a_frame_keeps_the_labels_of_its_summaries():
    data = scores(9)
    for frame in data.describe(), pd.concat([data, data.agg(["mean"])]).reset_index():
        with pytest.raises(rd.DataError, match="total or a summary"):
            rd.Sample.from_table(frame)
        assert rd.Sample.from_table(dict(frame)).n == len(frame)
    assert rd.Sample.from_table(data.set_index([["total", "mean", "a"] * 3, data.index])).n == 9
    assert rd.Sample.from_table(data.set_axis(["total", "Max", "total", *"abcdef"])).n == 9


@pytest.mark.parametrize("code", ["-999,-99", "-99,9", "98 99"])
def test_a_code_that_could_match_nothing_is_refused(read, code):
    with pytest.raises(rd.ArgumentError, match="each code by itself"):
        read("x\n1\n", missing=code)
