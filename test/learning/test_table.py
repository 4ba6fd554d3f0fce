import math

import pytest

from system1_agent.learning import table as tables
from system1_agent.learning.log_times import log_times
from system1_agent.learning.table import read_table
from system1_agent.vocabulary import InputError

CLEAN = "gap,load,label\n0.5,1200.25,près\n-2,3,far\n4.75,5,far\n"
GERMAN = "gap;load;label\n0,5;1.200,25;près\n-2;3;far\n4,75;5;far\n"
SAVED_AS = {
    "clean": CLEAN.encode(),
    "Excel's UTF-8": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "Excel's Unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "old Mac": CLEAN.replace("\n", "\r").encode(),
    "German Excel": GERMAN.encode("cp1252"),
    "separator line": f"sep=;\n{GERMAN}".encode(),
    "French": GERMAN.replace("1.200", "1\u202f200").replace("-", "\u2212").encode(),
    "thousands": CLEAN.replace("1200.25", '"1,200.25"').encode(),
    "quoted commas": 'gap,load,label\n"0,5","1200,25",près\n-2,3,far\n"4,75",5,far\n'.encode(),
    "unnamed last column": CLEAN.replace("\n", ",7\n").replace("label,7", "label,").encode(),
    "percent": CLEAN.replace("0.5", "50%").encode(),
    "spaces": CLEAN.replace(",", "   ").encode(),
    "decomposed accents": CLEAN.replace("è", "e\u0300").encode(),
    "titles": f"Run 3,,\nExported,2024-01-02\n,,\n{CLEAN},,\n\n".encode(),
    "groups and units": ("Sonar,,Result\n" + CLEAN.replace("label\n", "label\nm,kg,\n")).encode(),
    "pasted twice": CLEAN.replace("-2", "gap,load,label\n-2").encode(),
    "total": f"{CLEAN}Total,1208.25,\n".encode(),
    "comments": f"# {CLEAN}# the end, really\n".encode(),
    "names with units": CLEAN.replace("gap,load", " Gap (m) ,LOAD [kg]").encode(),
}


@pytest.fixture
def read(tmp_path):
    def reader(content):
        file = tmp_path / "table.csv"
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(file)

    return reader


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_table_reads_the_same_however_it_was_saved(read, way):
    table = read(SAVED_AS[way])
    assert table.numbers(table.column("gap")).tolist() == [0.5, -2, 4.75]
    assert table.numbers(table.column("load")).tolist() == [1200.25, 3, 5]
    assert table.texts(table.column("label")) == ["près", "far", "far"]


@pytest.mark.parametrize("cell", ["", "n/a", "NaN", "#DIV/0!", "#N/A"])
@pytest.mark.parametrize("row", [0, 1])
def test_a_missing_value_is_nan_and_keeps_its_row(read, cell, row):
    lines = ["1,2,x", "3,4,y"]
    lines.insert(row, f"{cell},2,x")
    values = read("\n".join(["a,b,label", *lines])).numbers(0).tolist()
    assert math.isnan(values.pop(row))
    assert values == [1, 3]


def test_a_table_may_have_no_names(read):
    table = read("1, 2\n3, 4\n")
    assert (table.names, table.numbers(1).tolist()) == (("", ""), [2, 4])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no rows of numbers"),
        (b"PK\x03\x04rest", "save the sheet as CSV"),
        (b"\0\1" * 50, "is no text"),
        ("a,b\n1,2\n3,4\nabout 5,6\n", "line 4: a is 'about 5'"),
        ("a,b\n1,2\n3,4\n(5),6\n", "line 4: a is '.5.'"),
        ("a,b\n1,2\n3,4\n5,6,7\n", "line 4 has 3 cells"),
        ('a,b\n"1,234",2\n', "line 2: 1,234 may have a decimal comma"),
        ("a;b\n1,5;2\n2.5;3\n", "line 3: a is '2.5'"),
        ("a,b\n0,5,2\n0,7,3\n", "line 2 has 3 cells"),
        ("a,a\n1,2\n", "2 columns are called a"),
        ("aa,b\n1,2\n", "there is no column a; did you mean aa"),
        ('a,b,c\n1,2,x\n3,4,"x\n5,6,y\n', "line 3: .*is a quote open"),
    ],
)
def test_what_cannot_be_read_is_named(read, content, message):
    with pytest.raises(InputError, match=rf"table\.csv: .*{message}"):
        table = read(content)
        table.numbers(table.column("a"))


def test_a_huge_or_absent_file_is_refused(read, tmp_path, monkeypatch):
    with pytest.raises(InputError, match="cannot be read"):
        read_table(tmp_path / "absent.csv")
    monkeypatch.setattr(tables, "MAX_BYTES", 10)
    with pytest.raises(InputError, match="is larger than"):
        read(CLEAN)


def test_a_step_back_in_time_is_a_gap_and_other_units_are_refused(read):
    times = log_times(read("time,a\n7,1\n7.5,1\n8,1\n0,1\n0.5,1\n"), None)
    assert times.tolist() == [0, 0.5, 1, 11, 11.5]
    milliseconds = read("time,a\n0,1\n50,1\n100,1\n")
    assert log_times(milliseconds, 20).tolist() == [0, 0.05, 0.1]
    with pytest.raises(InputError, match="give times in seconds"):
        log_times(milliseconds, None)


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("0,1,2,label\n5,3,7,near\n4,4,1,far\n", ("0", "1", "2", "label"), 2),
        ("0,1\n0.5,3\n0.7,4\n", ("0", "1"), 2),
        ("0,1,2,near\n5,3,7,near\n4,4,1,far\n", ("",) * 4, 3),
        ("0,1\n1,3\n2,4\n", ("", ""), 3),
    ],
)
def test_columns_that_are_numbered_have_a_header(read, text, names, rows):
    table = read(text)
    assert (table.names, len(table.rows)) == (names, rows)


def test_a_word_in_the_first_row_of_numbers_does_not_make_it_the_header(read):
    table = read(b"gap,load,label\nabout 2,3,near\n1,4,far\n2,5,far\n")
    assert table.names == ("gap", "load", "label")
    with pytest.raises(InputError, match="line 2"):
        table.numbers(0)
