import csv
import io
import pickle
import random
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rdag_exact as rd
from rdag_exact.data.files import layout, table, text

CLEAN = {"x": ["1.5", "-2", "0.25"], "y": ["10", "20.5", "-7"]}


@pytest.fixture
def read(tmp_path):
    def run(content, **options):
        path = tmp_path / "data.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return rd.read_sample(path, **{"mean": "zero", **options})

    return run


def holds(sample, columns):
    return sample.matrix(list(columns)).tolist() == [list(map(Fraction, values)) for values in columns.values()]


SAME_TABLE = {
    "plain": "x,y\n1.5,10\n-2,20.5\n0.25,-7\n",
    "no last line end": "x,y\r\n1.5,10\r\n-2,20.5\r\n0.25,-7",
    "old Mac": "x,y\r1.5,10\r-2,20.5\r0.25,-7\r",
    "write.csv": '"","x","y"\n"1",1.5,10\n"2",-2,20.5\n"3",0.25,-7\n',
    "write.csv2": '"";"x";"y"\n"1";1,5;10\n"2";-2;20,5\n"3";0,25;-7\n',
    "write.table": '"x" "y"\n"1" 1.5 10\n"2" -2 20.5\n"3" 0.25 -7\n',
    "write.table, sorted": '"x"\t"y"\n"17"\t1.5\t10\n"2"\t-2\t20.5\n"9"\t0.25\t-7\n',
    "write.table, commas": '"x","y"\n"7",1.5,10\n"2",-2,20.5\n"3",0.25,-7\n',
    "write.table, unquoted": "x y\n1 1.5 10\n4 -2 20.5\n5 0.25 -7\n",
    "write.table, escapes": '"car" "x" "y"\n"a b" "5\\" wheel" 1.5 10\n"c" "" -2 20.5\n"d" NA 0.25 -7\n',
    "named rows": "x\ty\nMazda RX4\t1.5\t10\nValiant\t-2\t20.5\nFiat 128\t0.25\t-7\n",
    "pandas": ",x,y\n0,1.5,10.0\n1,-2.0,20.5\n2,0.25,-7.0\n",
    "printed": "      x     y\n0  1.50  10.0\n1 -2.00  20.5\n2  0.25  -7.0\n",
    "savetxt": "# x y\n1.5e+00 1.0e+01\n-2.0e+00 2.05e+01\n2.5e-01 -7.0e+00\n",
    "savetxt, commas": "# x,y\n1.5,10\n-2,20.5\n0.25,-7\n",
    "aligned with tabs": "x\t\ty\n1.5\t10\n-2\t20.5\n0.25\t-7\n",
    "spaces and decimal commas": "x y\n1,5 10\n-2 20,5\n0,25 -7\n",
    "tabs and decimal commas": "x\ty\n1,5\t10\n-2\t20,5\n0,25\t-7\n",
    "quoted decimal commas": 'x,y\n"1,5",10\n-2,"20,5"\n"0,25",-7\n',
    "commas and tabs": "x,\ty\n1.5,\t10\n-2,\t20.5\n0.25,\t-7\n",
    "bars": "x|y\n1.5|10\n-2|20.5\n0.25|-7\n",
    "padded": 'x , "y"\n 1.5 , 10\n−2, 20.5\u00a0\n+.25,\t-7\n',
    "fractions": "x,y\n3/2,10\n-2,41/2\n1/4,-7\n",
    "title": "Heads, in mm\nMeasured in 1921\n\nx;y\n1,5;10\n-2;20,5\n0,25;-7\n",
    "title of two words": "Some data\nx y\n1.5 10\n-2 20.5\n0.25 -7\n",
    "padded title": "Report,\n,\nx,y\n1.5,10\n-2,20.5\n0.25,-7\n,\n,\n",
    "details above": "Year,2024\nSource,Lab\n\nx,y\n1.5,10\n-2,20.5\n0.25,-7\n",
    "group names": "Values,\nx,y\n1.5,10\n-2,20.5\n0.25,-7\n",
    "empty rows": "\n\nx,y\n\n1.5,10\n,\n  \n-2,20.5\n0.25,-7\n\n",
    "many empty rows": "\n" * 500 + "x,y\n" + "\n" * 500 + "1.5,10\n-2,20.5\n0.25,-7\n",
    "comments": "# run 1\nx,y\n1.5,10\n# checked\n-2,20.5\n0.25,-7\n",
    "hint for Excel": "sep=:\nx:y\n1.5:10\n-2:20.5\n0.25:-7\n",
    "fence": "```csv\nx,y\n1.5,10\n-2,20.5\n0.25,-7\n```\n",
    "separator after each row": "x,y\n1.5,10,\n-2,20.5,\n0.25,-7,\n",
    "separator after the header": "x,y,\n1.5,10\n-2,20.5\n0.25,-7\n",
    "remarks left off": "x,y,note\n1.5,10\n-2,20.5,odd\n0.25,-7\n",
    "anything unused": 'a,x,a,y\n"1,5;\t\n""",1.5,\0,10\n5" nail,-2,1e999999999999,20.5\n#,0.25,average,-7\n',
    "a category called total": "kind,x,y\ntotal,1.5,10\nfree,-2,20.5\ntotal,0.25,-7\n",
}


@pytest.mark.parametrize("name", SAME_TABLE)
def test_each_way_of_saving_gives_the_same_table(read, name):
    assert holds(read(SAME_TABLE[name]), CLEAN)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
def test_encodings(read, encoding):
    assert holds(read("x\tnote\ty\r\n1.5\té\t10\r\n-2\tß\t20.5\r\n0.25\t\t-7\r\n".encode(encoding)), CLEAN)


def test_a_header_that_is_not_utf8_asks_for_the_encoding(read):
    content = "Größe;y\n1,5;2\n".encode("cp1252")
    with pytest.raises(rd.DataError, match="encoding='cp1252'"):
        read(content).matrix(["Größe"])
    assert holds(read(content, encoding="cp1252"), {"Größe": ["1.5"]})


@pytest.mark.parametrize(
    ("content", "options", "columns"),
    [
        ("x\n1,5\n2\n-0,25\n", {}, {"x": ["1.5", 2, "-0.25"]}),
        ('"x"\n"1",5\n"2",7\n', {}, {"x": [5, 7]}),
        ("x\n1,5\n2,7\n", {"separator": ";"}, {"x": ["1.5", "2.7"]}),
        ('"x"\n0,3\n1,5\n', {}, {"x": ["0.3", "1.5"]}),
        ('x,y\n"12,500",0.5\n950,1\n', {}, {"x": [12500, 950]}),
        ("x;y\n12.500;0,5\n950;1\n", {}, {"x": [12500, 950]}),
        ("x y\n31 1.5 2\n7 2.5 3\n", {"names": ["", "x", "y"], "header_row": 1}, {"x": ["1.5", "2.5"]}),
        ("x\ty\n1.234\t1\n1.234.567\t2\n", {}, {"x": [1234, 1234567]}),
        ("fixed acidity\n7\n8\n", {}, {"fixed acidity": [7, 8]}),
        ("a, cm;b, cm\n1,5;2,5\n3,5;4,5\n", {}, {"a, cm": ["1.5", "3.5"], "b, cm": ["2.5", "4.5"]}),
        ("1,2,3\n-4.08,-2.27,-8.51\n", {}, {1: ["-4.08"], 2: ["-2.27"], 3: ["-8.51"]}),
        ("Title,,\n,0,1\n0,5,6\n1,7,8\n", {}, {0: [5, 7], 1: [6, 8]}),
        ("e\u0301,y\n1,2\n", {}, {"é": [1]}),
        ("x,y\n1.234,2.500\n", {}, {"x": ["1.234"], "y": ["2.5"]}),
        ("x;y\n1,234;2,500\n", {}, {"x": ["1.234"], "y": ["2.5"]}),
        ("x;y\n1.234;0.5\n", {}, {"x": ["1.234"]}),
        ("x;y\n1.234;1\n2.345,5;2\n", {}, {"x": [1234, "2345.5"]}),
        ("x;y\n1\u00a0234,5;1'000\n", {}, {"x": ["1234.5"], "y": [1000]}),
        ("x\ty\n1,234\t1\n1,234,567\t2\n", {}, {"x": [1234, 1234567]}),
        ("x\ty\n1,234\t1\n", {"decimal": "."}, {"x": [1234]}),
        ("x\ty\n1,234\t1.234\n", {"decimal": ","}, {"x": ["1.234"], "y": [1234]}),
        ("x,y\n0." + "1234567890" * 9 + ",1e-400\n", {}, {"x": ["0." + "1234567890" * 9], "y": ["1e-400"]}),
        ("1.5,10\n-2,20.5\n0.25,-7\n", {"names": ["x", "y"]}, CLEAN),
        ("a,b\n1.5,10\n-2,20.5\n0.25,-7\n", {"names": ["x", "y"], "header_row": 1}, CLEAN),
        ("1,2\n3,4\nx,y\n1.5,10\n-2,20.5\n0.25,-7\n", {"header_row": 3}, CLEAN),
        ("x,y\ncm,kg\n1.5,10\n-2,20.5\n0.25,-7\nSource: lab\n", {"skip_rows": [2, 6]}, CLEAN),
        ("x,y\n1,1\n2,1\n3,2\n", {}, {"x": [1, 2, 3], "y": [1, 1, 2]}),
        ("Title\n1,2\n5,6\n", {}, {1: [5], 2: [6]}),
        (",1\n0,1\n1,2\n", {}, {1: [1, 2]}),
        (" a\n0 2,25\n1 5,5\n", {}, {"a": ["2.25", "5.5"]}),
        ("Title\n,1\n0,1\n1,2\n", {"header_row": 2}, {1: [1, 2]}),
        ("note,x\n,1\n,2\n", {}, {"x": [1, 2]}),
        ("id x\n1  5\n2  6\n", {}, {"x": [5, 6]}),
        ("id,x\n1,5,\n2,6,\n", {"names": ["id", "x"], "header_row": 1}, {"x": [5, 6]}),
        ("x,y\n1,2\n2,4\n3,NA\n", {}, {"x": [1, 2, 3]}),
        ("x,y\n" + "1,1\n-1,0\n2,-1\n-1,1\n0,0\n" + "1,1\n", {}, {"x": [1, -1, 2, -1, 0, 1]}),
        ("x\ty\tz\n1\t5\t\t3\n2\t7\t\t4\n", {}, {"x": [5, 7], "z": [3, 4]}),
        ("\ufeffx,y\n1,2\n", {"encoding": "utf-8"}, {"x": [1]}),
        ("x,y\n" + "1,2\n-10.25,\n,3\n" * 99, {"drop_incomplete": True}, {"x": [1, "-10.25"] * 99}),
        ("k,x\na,1\nb,2\nTotal,3\n", {"keep_totals": True}, {"x": [1, 2, 3]}),
        ("x,y,z\n1,NA,\n2,3,\n4\n5,6,7\n", {"drop_incomplete": True}, {"x": [2, 5], "y": [3, 6]}),
    ],
)
def test_particular_readings(read, content, options, columns):
    assert holds(read(content, **options), columns)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("x,y\n", "no rows of data"),
        ("1.5,10\n-2,20.5\n", "no row names the columns"),
        ("Title\n\nx,y\n1,2\n\nNA,3\n", "row 6, column 'x': the value is missing"),
        ('x\n1\n""\n2\n', "row 3, column 'x': the value is missing"),
        ("x\n#N/A\n2\n", "row 2, column 'x': the value is missing"),
        ('x,y\n1,"a\nb"\noops,c\n3,d\n', "row 4, column 'x': 'oops'"),
        ("x,y\ncm,kg\n1,2\n", "row 2, column 'x': 'cm'"),
        ("x,y\n1,2\nx,y\n3,4\n", "row 3, column 'x': 'x'"),
        ("x,y\n1,2\n5%,3\n", "row 3, column 'x': '5%'"),
        ("x,y\n1_000,2\n3,4\n", "row 2, column 'x'"),
        ("x,x\n1,2\n", "more than one variable"),
        ("X,y\n1,2\n", "upper and lower case"),
        ("x,y\n1,2\n3,4,5\n6,7\n", "row 3: .* has 3 cells"),
        ("x y z\n1 2 3\n4   6\n7 8 9\n", "row 3: .* has 2 cells"),
        ("w,x,y\n1,2,3\n4,6\n7,8,9\n", "row 3: .* has 2 cells"),
        ("x,y\n1,5,7\n3,5,2\n8,25,1\n", "row 2: .* has 3 cells"),
        ("x y\n170 65 30\n160 70 41\n", "row 2: .* has 3 cells"),
        ("x\n1,5\n2,7\n", "a decimal, or a row name"),
        ("x\n0,3\n", "a decimal, or a row name"),
        ("x y\n31 1.5 2\n7 2.5 3\n", "If each row starts with its name"),
        ("x;y\n1,5;1\n,;2\n3;4\n", "row 3, column 'x': ',' is not"),
        ("x,y\n1\0,2\n3,4\n", "row 2, column 'x'"),
        ('x,note\n1,a\n2,"b\n3,c\n4,d\n', "row 3: a quote opens"),
        ('x,note,y\n1,a,1\n2,",2\n3,",3\n', "row 3: a quote opens"),
        ("x\ty\n1,234\t1\n", "row 2, column 'x': '1,234' may be a decimal"),
        ("x;y\n1.234;1\n", "'1.234' may be a decimal"),
        ("x;y\n1,234;0.5\n", "'1,234' may be a decimal"),
        ("x\ty\n1.234\t0,5\n", "'1.234' may be a decimal"),
        ("x;y\n1,5;1\n2.5;2\n", "row 3, column 'x': '2.5' does not fit"),
        ("x;y\n1,2,3;1\n2,5;2\n", "row 2, column 'x'"),
        ("k,x\na,1\nb,2\nTotal,9\n", r"row 4: .*'Total'.*skip_rows=\[4\]"),
        ("k,x\n" + "a,1\nb,2\n" * 3 + "合計,9\n", "row 8: .* sums"),
        ("id,x\n1,1.5\n2,2\n3,2\n,5.5\n", "row 5: .* sums"),
        (" x y z\n0 1.5 2 \n1 2.5  3\n", "empty cell that the spaces hide"),
        ("x;y\n1;2\n3;4.5;5;6;7\n", "row 3: .* has 5 cells"),
        ("x y note\nr0 1 2 \n", "empty cell that the spaces hide"),
        ("x,y,note\n0,1.5,2,\n1,2.5,3,\n", "Either the rows end in a separator"),
        ('Title\n"x" "y" "z"\n"1" 1.5 2 \n"2" 2.5 3 \n', "empty cell that the spaces hide"),
        ("x,y\n1,2\n2,2\n3,1\n4,7\n5,1\n15,13\n", "row 7: .* sums"),
        ("k;x\na;1\nb;2\nc;2\nMean;1,67\nSD;0,58\n", "row 5: .* means"),
        ("k,x\na,1\na Total,1\n" + "b,2\n" * 10, "row 3: .*'a Total'"),
        (b"\xd0\xcf\x11\xe0....", "xls workbook"),
        (b"PK\x03\x04....", "not a readable xlsx"),
    ],
)
def test_what_could_be_misread_is_refused_with_its_place(read, content, message):
    with pytest.raises(rd.DataError, match=message):
        read(content).matrix(["x"])


def test_a_total_below_a_long_table_is_refused(read):
    rows = [(k % 7 + 1, k % 5 + 1) for k in range(12_000)]
    rows.append(tuple(map(sum, zip(*rows, strict=True))))
    with pytest.raises(rd.DataError, match="row 12002"):
        read("x,y\n" + "".join(f"{x},{y}\n" for x, y in rows))


def test_dropping_incomplete_rows_does_not_drop_unreadable_ones(read):
    with pytest.raises(rd.DataError, match="row 3, column 'x'"):
        read("x,y\n1,2\n1O,3\n", drop_incomplete=True).matrix(["x"])


def test_the_rows_far_below_the_header_decide_too(read):
    body = "1;2\n" * 3000
    assert holds(read(f"x;y\n{body}1,5;2\n"), {"x": [1] * 3000 + ["1.5"]})
    with pytest.raises(rd.DataError, match="row 3002"):
        read(f"x;y\n{body}1;2;3\n")


@pytest.mark.parametrize(
    "options",
    [
        {"separator": ", "},
        {"decimal": "'"},
        {"header_row": 0},
        {"names": "xy"},
        {"skip_rows": 2},
        {"sheet": "a"},
        {"encoding": "rot13"},
        {"mean": "none"},
        {"keep_totals": "yes"},
    ],
)
def test_bad_options(read, options):
    with pytest.raises(rd.ArgumentError):
        read("x,y\n1,2\n", **options)


def test_bad_paths(tmp_path):
    for path in tmp_path, tmp_path / "absent.csv", "a\0b", 3, io.StringIO("x\n1\n"):
        with pytest.raises(rd.RdagError):
            rd.read_sample(path)


@pytest.mark.parametrize(("module", "limit"), [(table, "CELLS"), (text, "LINE_LENGTH")])
def test_limits(read, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, getattr(module, limit)._replace(default=5))
    with pytest.raises(rd.LimitError):
        read(SAME_TABLE["plain"])


@pytest.mark.parametrize("separator", [",", ";", "\t", "|", "   "])
def test_too_many_columns_are_refused(read, monkeypatch, separator):
    monkeypatch.setattr(text, "VERTICES", text.VERTICES._replace(default=3))
    assert read(f"{separator.join('xyz')}\n{separator.join('142')}\n").variables == ("x", "y", "z")
    with pytest.raises(rd.LimitError, match=r"each column.* is 4,"):
        read(f"{separator.join('wxyz')}\n{separator.join('1425')}\n")


def test_a_sample_says_how_it_was_read_and_outlives_its_file(read, tmp_path):
    sample = read("Title\nx y\na 1.5 10\n\nb -2 20.5\nc 0.25 -7\n")
    (tmp_path / "data.csv").unlink()
    assert "header is row 2; the first column holds row names; 1 empty" in sample.report().parts[-1]
    assert holds(pickle.loads(pickle.dumps(sample)), CLEAN)


@pytest.mark.parametrize("seed", range(60))
def test_whatever_pandas_writes_comes_back(read, seed):
    rng, noise = random.Random(seed), np.random.default_rng(seed)
    names = rng.choice([["a", "b c", "d,e", "f;g"], [0, 1, 2, 3], ["x1", "x2", "x3", "x4"]])[: rng.randint(1, 4)]
    values = noise.standard_normal((rng.randint(5, 30), len(names))) * 10.0 ** rng.randint(-3, 5)
    frame = pd.DataFrame(values.round(rng.choice([0, 1, 2, 4, 30])), columns=names)
    expected = {name: list(map(repr, frame[name].tolist())) for name in names}
    if rng.random() < 0.5:
        frame["note"] = [rng.choice(["", "a, b; c", 'q"', "two\nlines", "1 2 3"]) for _ in frame.index]
    separator, decimal = rng.choice([",.", ";.", ";,", "\t.", "\t,", " ."])
    quoting = csv.QUOTE_ALL if separator == " " or rng.random() < 0.2 else csv.QUOTE_MINIMAL
    content = frame.to_csv(sep=separator, decimal=decimal, index=rng.random() < 0.5, quoting=quoting)
    assert holds(read(content), expected)


@given(st.lists(st.sampled_from([*'x,;\t "\n\n.#-\0é', "1", "25", "Total", "e9", "NA"]), max_size=30))
def test_any_text_is_read_or_refused(tmp_path_factory, pieces):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes("".join(pieces).encode())
    try:
        sample = rd.read_sample(path)
        assert sample.matrix().shape == (len(sample.variables), sample.n)
    except rd.RdagError as error:
        assert str(error)


@pytest.mark.parametrize("cell", ["%.18e", "%.4f", "%.22f"])
def test_a_long_file_comes_back_whole(read, cell):
    cells = [cell % x for x in np.random.default_rng(0).standard_normal(21_000)]
    sample = read("x y\n" + "".join(f"{x} {k}\n" for k, x in enumerate(cells)))
    values = list(map(Fraction, cells))
    assert sample.covariance()[0, 1] == sum(k * x for k, x in enumerate(values)) / len(values)


@pytest.mark.parametrize("cell", [None, "%.15g", "%.18e"])
def test_saved_floats_are_known_to_be_rounded(read, cell):
    x, y = np.random.default_rng(0).standard_normal((2, 20))
    content = pd.DataFrame({"x": x, "y": y, "z": x + y, "w": x * y}).to_csv(float_format=cell)
    model = rd.RDAG.parse("x -> z; y -> z; x -> w; y -> w")
    with pytest.raises(rd.DataError, match="'x', 'z', 'y' are linearly dependent up to"):
        rd.mle(model, read(content))
    assert rd.mle(model, read(content, literal=True)).within_rounding == ("z",)


def test_frets_heads_have_their_known_means():
    totals = rd.frets_heads("zero").matrix() * np.ones((25, 1), int) / 25
    assert list(totals) == [Fraction(mean) for mean in ("185.72", "151.12", "183.84", "149.24")]


ODD_ROWS = {
    "quotes": ['"1","2","a"', '1,2,""', '1,2,"a,b"', '1,2,"a""b"', '1,2,a"b"', '1,2,"a"b', '1, "2",é', '1,2,"a\nb"'],
    "open quotes": ['1,2,"a', '1,2,"a\n3,4,b"', '1,2,"a\\"'],
    "blanks": ["", ",,", " ,\t,\f", '"","",""', "1,,a", ",2,a", " 1 ,2\t,a", "# a remark", "```"],
    "short and long rows": ["1,2", "1", "1,2,a,", "1,2,a,b", "1,2\n3,4,5,6"],
    "summaries": ["Total,3,a", "Mean,2,a"],
    "a huge cell": ["1,2," + "a" * 140_000],
}


@pytest.mark.parametrize("separator", ",\t ")
@pytest.mark.parametrize("kind", ODD_ROWS)
def test_batches_give_what_single_rows_give(read, monkeypatch, kind, separator):
    def outcome(content, plain_cells, **options):
        monkeypatch.setattr(text, "_plain_cells", plain_cells)
        try:
            source = read(content, separator=separator, keep_totals=kind != "summaries", **options)._source
        except rd.DataError as error:
            return str(error)
        return source.names, [column.text for column in source.columns], source.row_numbers, source.notes

    def recorded(*arguments, split=text._plain_cells):
        batches.append(split(*arguments))
        return batches[-1]

    # With a short head and short batches, a small file takes both paths.
    monkeypatch.setattr(text, "_HEAD_CHARACTERS", 200)
    monkeypatch.setattr(text, "_BATCH_CHARACTERS", 50)
    monkeypatch.setattr(text, "_BATCH_CHARACTERS_PER_COLUMN", 0)
    monkeypatch.setattr(layout, "HEAD_ROWS", 10)
    monkeypatch.setattr(table, "_BLOCK_CELLS", 0)
    monkeypatch.setattr(table, "_BLOCK_ROWS", 3)
    rng, batches = random.Random(0), []
    rows = ["x,y,note", *(f'{rng.randrange(99)}.5,{rng.randrange(99)},"n{k}"' for k in range(70))]
    for odd in ODD_ROWS[kind]:
        for place, options in (50, {}), (71, {}), (60, {"skip_rows": [40], "drop_incomplete": True}):
            content = "\n".join([*rows[:place], odd, *rows[place:], ""]).replace(",", separator)
            assert outcome(content, recorded, **options) == outcome(content, lambda *_: [], **options)
    assert any(batches)


@pytest.mark.parametrize("options", [{"float_format": "%.7f"}, {"float_format": "%.10g"}, {}])
def test_shares_saved_with_fewer_digits_are_dependent_up_to_rounding(read, options):
    parts = np.random.default_rng(0).uniform(1, 2, (20, 3)).astype(np.float32 if not options else float)
    content = pd.DataFrame(parts / parts.sum(axis=1, keepdims=True), columns=list("xyz")).to_csv(**options)
    model = rd.parse_model("x -> z\ny -> z")
    with pytest.raises(rd.DataError, match="up to the rounding"):
        rd.mle(model, read(content, mean="estimate"))
    assert rd.mle(model, read(content, mean="estimate", literal=True)).exists


def test_long_measurements_with_a_large_offset_are_fitted(read):
    content = "t,y\n59000.1234,2\n59000.1391,5\n59000.1502,4\n59000.1777,9\n"
    assert rd.mle(rd.parse_model("t -> y"), read(content, mean="estimate")).exists
    # Only the last digit varies, as in tests of numerical accuracy. Then y = 10t − 10⁷ ± 1.
    content = "t,y\n1000000,1\n1000000.1,0\nNA,3\n1000000.2,1\n1000000.3,4\n"
    fit = rd.mle(rd.parse_model("t -> y"), read(content, mean="estimate", drop_incomplete=True))
    assert fit.coefficients["t", "y"] == 10


@pytest.mark.parametrize("labels", [("1", "1.0"), ("Male", "male"), ("\xe9", "e\u0301")])
def test_two_spellings_of_a_group_are_refused(read, labels):
    with pytest.raises(rd.DataError, match="look like one group"):
        read("g,x\n{},7\n{},2\n".format(*labels), mean="estimate", groups="g")
    assert read("g,x\nAa,1\naa,2\n", mean="estimate", groups="g").groups == ("Aa", "aa")


@pytest.mark.parametrize("step", ["files.table.Table._gathered", "observations.read_columns"])
def test_a_lack_of_memory_is_named(read, monkeypatch, step):
    monkeypatch.setattr(f"rdag_exact.data.{step}", lambda *_: np.empty(2**60, np.uint8))
    with pytest.raises(rd.LimitError, match="not enough memory"):
        read("x,y\n1,2\n").matrix()


def test_what_r_says_of_a_table_is_no_table(read):
    with pytest.raises(rd.DataError, match=r"summary\(\)"):
        read('"","x"\n"","Min.   : 8.30  "\n"","1st Qu.:46.05  "\n')
