import pytest

import rdag_exact as rd
from rdag_exact.cli.data_options import load_sample


def test_known_means_and_the_shipped_data():
    sample = load_sample("example:frets", mean="l1=190, b1 = 1/2")
    assert list(sample.matrix(["l1", "b1"])[:, 0] * 2) == [2, 309]


@pytest.mark.parametrize("mean", ["none", "x=1,x=2", "x=1,2", "x=one"])
def test_a_bad_mean_is_refused(mean):
    with pytest.raises(rd.ArgumentError):
        load_sample("example:frets", mean=mean)


def test_each_option_reaches_the_reader(rdag, tmp_path):
    data = tmp_path / "data.txt"
    data.write_text("a\tb\tc\nmm\tmm\tmm\n-4,080\t-2,270\t-8,510\n1\t\t2\n", "cp1252")
    options = ["--mean", "zero", "--separator", "tab", "--decimal", ",", "--header-row", 1, "--names", "1,2,3"]
    options += ["--skip-row", 2, "--drop-incomplete", "--keep-totals", "--encoding", "cp1252"]
    status, output, _ = rdag("mle", "example:4.12", data, *options)
    assert (status, "635/1702" in output) == (0, True)
