"""Tables as people save them: the same values, or a message that names the cause."""

import csv
import gzip

import numpy as np
import pandas as pd
import pyarrow
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import omicweave as ow
from omicweave.io import files
from omicweave.io.read import read_views
from omicweave.io.tables import delimited
from omicweave.io.tables.numbers import to_number, to_numbers
from omicweave.ledger import Ledger

PLAIN = "id,TP53,EGFR,MYC\n007,1.5,-2,0.25\nNA,4,,1200\nP 3,7.25,8,1e-3\nP4,0,3,2\n"
TABLE = pd.DataFrame(
    [[1.5, -2, 0.25], [4, np.nan, 1200], [7.25, 8, 0.001], [0, 3, 2]],
    index=pd.Index(["007", "NA", "P 3", "P4"], name="id", dtype=object),
    columns=pd.Index(["TP53", "EGFR", "MYC"], dtype=object),
)


def each_line(change):
    return "".join(change(number, line) + "\n" for number, line in enumerate(PLAIN.splitlines()))


SAME = {
    "plain": PLAIN,
    "bom and crlf": "\ufeff" + PLAIN.replace("\n", "\r\n"),
    "cr": PLAIN.replace("\n", "\r"),
    "no last line end": PLAIN.rstrip(),
    "tabs": PLAIN.replace(",", "\t"),
    "semicolons": PLAIN.replace(",", ";"),
    "decimal commas": PLAIN.replace(",", ";").replace(".", ","),
    "tabs and decimal commas": PLAIN.replace(",", "\t").replace(".", ","),
    "quoted decimal commas": each_line(
        lambda _, line: '"' + line.replace(",", '","').replace(".", ",") + '"'
    ),
    "excel sep line": "sep=;\n" + PLAIN.replace(",", ";"),
    "short header": PLAIN.removeprefix("id,"),
    "write.table": '"TP53" "EGFR" "MYC"\n"007" 1.5 -2 0.25\n"NA" 4 NA 1200\n"P 3" 7.25 8 1e-3\n"P4" 0 3 2\n',
    "short header, trailing tabs": each_line(lambda _, line: line + ",")
    .removeprefix("id,")
    .replace(",", "\t"),
    "empty corner": PLAIN.removeprefix("id"),
    "row numbers": each_line(lambda number, line: f'"{number or ""}",{line}'),
    "row numbers, short header": each_line(lambda number, line: f"{number},{line}" if number else line),
    "ids last": each_line(lambda _, line: ",".join([*line.split(",")[1:], line.split(",")[0]])),
    "title": "Expression, March 2024\n\n" + PLAIN,
    "padded title": "Expression,,,\n,,,\n" + PLAIN,
    "comments": "# made by a tool\n# version 2\n" + PLAIN,
    "header with a hash": "# from QIIME\n" + PLAIN.replace("id,", "#SampleID,").replace(",", "\t"),
    "empty rows": PLAIN.replace("\nP4", "\n\n,,,\nP4") + "\n,,,\n",
    "empty columns": each_line(lambda _, line: "," + line.replace(",", ",,", 1) + ",,"),
    "spaces": PLAIN.replace(",", " , ").replace("\n", " \n"),
    "footnote": PLAIN + "Source: the laboratory\n",
    "totals": PLAIN + "Total,12.75,9,1202.251\n",
    "dash for missing": PLAIN.replace(",,", ",-,"),
    "excel's missing": PLAIN.replace(",,", ",#N/A,"),
    "minus sign": PLAIN.replace("-2", "−2"),
    "grouped thousands": PLAIN.replace("1200", '"1,200.0"'),
}

REFUSED = {
    "stray word": (PLAIN.replace("7.25", "low"), r"line 4 \('P 3'\), column 'TP53': 'low' is not a number"),
    "underscore": (PLAIN.replace("7.25", "7_25"), "'7_25' is not a number"),
    "percent": ("id,a\nx,1%\ny,2%\nz,5%\n", "'1%' is not a number"),
    "infinite": (PLAIN.replace("7.25", "-Inf"), "line 4.*'TP53'.*infinite"),
    "repeated id": (PLAIN.replace("P4", "007"), "lines 2 and 5: the ID '007' is repeated"),
    "no id": (PLAIN.replace("P4", ""), "line 5 has values but no ID"),
    "short row": (PLAIN.removesuffix(",2\n"), "line 5 .* has 3 cells"),
    "long row": (PLAIN.replace("7.25", "7,25"), "line 4 .* has 5 cells"),
    "open quote": (PLAIN.replace("0.25", '"0.25'), "line 2: a cell does not end"),
    "no header": (PLAIN.partition("\n")[2], "first row .* looks like values"),
    "no id column": ("a,b,c\n1.5,2,3\n2.5,3,4\n0.5,1,1\n", "holds values .* where IDs are expected"),
    "no id column in counts": ("g1,g2,g3\n15,2,3\n25,3,4\n5,1,1\n", "where IDs are expected"),
    "unnamed column": (PLAIN.replace("EGFR", ""), "after 'TP53' has values but no name"),
    "second header": (PLAIN.replace("\n007", "\nunit,mg,mg,mg\n007"), "line 2 .*second header"),
    "thousands or decimals": ("id\ta\nx\t1.234\ny\t987\nz\t2.001\n", "line 2: the separator in '1.234'"),
    "mixed marks": (PLAIN.replace(",", ";").replace("7.25", "7,25"), "'7,25' is not a number"),
    "one column": ("a\nb\nc\n", "single column"),
    "header only": ("id,a,b\n", "no rows"),
    "empty": ("\n\n", "is empty"),
}


@pytest.fixture(params=["csv module", "arrow", "arrow by lines"])
def read_text(request, tmp_path, monkeypatch):
    """Read a text through each of the two parsers, and through one after the other."""
    if request.param == "csv module":
        monkeypatch.setattr(delimited, "_regular_cells", lambda *_: None)
    elif request.param == "arrow by lines":
        monkeypatch.setattr(delimited, "_BLOCK_BYTES", 1)

    def read(text, **options):
        (tmp_path / "table.csv").write_bytes(text.encode())
        return ow.read(tmp_path / "table.csv", **options)

    return read


@pytest.mark.parametrize("form", SAME)
def test_every_form_gives_the_same_table(read_text, form):
    pd.testing.assert_frame_equal(read_text(SAME[form]), TABLE)


@pytest.mark.parametrize("fault", REFUSED)
def test_faults_are_named_in_one_paragraph(read_text, fault):
    text, message = REFUSED[fault]
    with pytest.raises(ow.InputError, match=message) as error:
        read_text(text)
    assert "table.csv" in str(error.value)
    assert "\n" not in str(error.value)


def test_options_settle_what_is_ambiguous(read_text):
    text = "id\ta\tb\nx\t1.234\t1\ny\t987\t2\nz\t-999\t3\nw\tfailed\t4\n"
    options = {"missing_values": ["failed", -999]}
    np.testing.assert_array_equal(read_text(text, decimal=",", **options)["a"], [1234, 987, np.nan, np.nan])
    assert read_text(text, decimal=".", **options).loc["x", "a"] == 1.234
    assert list(read_text("a,mouse\n5,1\n6,2\n", id_column="Mouse").index) == ["1", "2"]
    with pytest.raises(ow.InputError, match="'delimiter' is not a reader option"):
        read_text(PLAIN, delimiter=",")


def test_numbers_and_categories_mix(read_text):
    text = 'id,age,drug,batch\na,50,None,1\nb,NA,"x, ""y""",2\nc,61,,1\n'
    table = read_text(text, categorical=["batch"])
    np.testing.assert_array_equal(table["age"], [50, np.nan, 61])
    assert list(table["drug"].dropna()) == ["None", 'x, "y"']
    assert list(table["batch"].cat.categories) == ["1", "2"]
    turned = 'id,a,b,c\nage,50,NA,61\ndrug,None,"x, ""y""",\nbatch,1,2,1\n'
    pd.testing.assert_frame_equal(read_text(turned, entities="columns", categorical=["batch"]), table)


def test_genotypes_beside_measurements_are_features_and_classes_are_not(read_text):
    texts = {
        "rs1": ["AA", "AB", "BB", "NC"],
        "rs2": ["C/T", "T/T", "C/T", "C/C"],
        "APOE": ["0/0", "0|1", "1/1", "./."],
        "race": ["AA", "CA", "CA", "AA"],
        "blood": ["A", "AB", "B", "A"],
    }
    table = pd.DataFrame(np.random.default_rng(0).random((4, 20)), list("wxyz")).add_prefix("protein_")
    with pytest.warns(UserWarning, match="left out 'blood', 'race' as"):
        read = read_text(table.assign(**texts).to_csv())
    assert list(read.select_dtypes("category")) == ["rs1", "rs2", "APOE"]


def test_numbered_entities_and_features_are_kept(read_text):
    table = read_text(",0,1,2\n1,0.5,1,2\n2,3,4,5\n")
    assert (list(table.index), list(table.columns)) == (["1", "2"], ["0", "1", "2"])


def test_gene_descriptions_and_repeated_genes_are_recorded(tmp_path):
    text = "Geneid\tChr\tLength\ts1\ts2\ts3\nA\tchr1\t900\t1\t2\t3\nA\tchrX\t800\t4\t5\t6\n"
    (tmp_path / "counts.txt").write_text("# Program:featureCounts\n" + text)
    ledger = Ledger()
    table = read_views("rna", tmp_path / "counts.txt", entities="columns", ledger=ledger)["rna"]
    assert table.to_dict("list") == {"A": [1, 2, 3], "A (2)": [4, 5, 6]}
    assert set(ledger.to_frame()["item"]) == {"Chr", "Length", "A (2)", "# Program:featureCounts"}


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=40))
def test_arrow_rounds_as_python_does(values):
    cells = [form % value for value in values for form in ("%r", "%.18e", "%.6g", "%.3f")]
    for extra in ([], ["word"]):
        numbers, _ = to_numbers(pyarrow.array(cells + extra), ".", False)
        assert list(numbers[: len(cells)]) == list(map(float, cells))


ODD_CELLS = st.sampled_from(["NA", "nan", "nan(1)", "-inf", "1e999", "0x1f", "1,234.5", "1.234", "true"])


@given(
    st.lists(st.text("019.,-+eE _", max_size=6) | ODD_CELLS, max_size=4), st.sampled_from(".,"), st.booleans()
)
def test_many_cells_are_read_as_each_would_be_alone(cells, decimal, stated):
    numbers, words = to_numbers(pyarrow.array(cells, "string"), decimal, stated)
    alone = [to_number(cell, decimal, stated) for cell in cells]
    np.testing.assert_array_equal(numbers, np.array(alone, dtype=float))
    assert list(words) == [place for place, number in enumerate(alone) if number is None]


@settings(max_examples=500)
@given(st.lists(st.tuples(*[st.text('a" ', max_size=4)] * 2), min_size=1, max_size=3), st.sampled_from(", "))
def test_arrow_splits_as_the_csv_module_does(rows, delimiter):
    lines = [delimiter.join(row) + "\r\n" for row in rows]
    if cells := delimited._regular_cells("".join(lines).encode(), delimiter, 2):
        expected = [
            cell for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=True) for cell in row
        ]
        assert list(map(str.strip, cells.to_pylist())) == list(map(str.strip, expected))


@pytest.mark.parametrize("name", ["t.tsv", "t.csv", "t.csv.gz", "t.parquet"])
def test_written_tables_come_back(tmp_path, name):
    table = TABLE.assign(kind=pd.Categorical(["=1+1", "b", "b", None])).rename(index={"P4": '-<b>"é",\t/'})
    ow.write(table, tmp_path / name)
    pd.testing.assert_frame_equal(ow.read(tmp_path / name), table)


def test_parquet_without_an_index(tmp_path):
    TABLE.reset_index().to_parquet(tmp_path / "t.parquet")
    pd.testing.assert_frame_equal(ow.read(tmp_path / "t.parquet"), TABLE)
    TABLE.to_parquet(tmp_path / "t.parquet", index=False)
    with pytest.raises(ow.InputError, match="no column of IDs"):
        ow.read(tmp_path / "t.parquet")


def test_workbooks(tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        pd.DataFrame(["Read me"]).to_excel(book, sheet_name="notes", index=False, header=False)
        TABLE.to_excel(book, sheet_name="rna", startrow=2, startcol=1)
    pd.testing.assert_frame_equal(ow.read(tmp_path / "t.xlsx"), TABLE)
    with pd.ExcelWriter(tmp_path / "t.xlsx", mode="a") as book:
        TABLE.set_axis([1, 2, 3, 4]).to_excel(book, sheet_name="protein")
    with pytest.raises(ow.InputError, match="Set sheet to one of 'rna', 'protein'"):
        ow.read(tmp_path / "t.xlsx")
    assert list(ow.read(tmp_path / "t.xlsx", sheet="protein").index) == ["1", "2", "3", "4"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", PLAIN.replace("P4", "Pé").encode("cp1252"), "line 5: this is not UTF-8"),
        ("t.csv", PLAIN.encode("utf-16"), "line 1: this is not UTF-8"),
        ("t.csv.gz", gzip.compress(PLAIN.encode())[:-12], "cannot be read"),
        ("t.csv.gz", gzip.compress(PLAIN.encode() * 100), "the limit for a text file"),
        ("t.xlsx", b"id,a", "cannot be read as a workbook"),
        ("t.parquet", b"id,a", "cannot be read as Parquet"),
        ("t.h5ad", b"id,a", "cannot be read as AnnData"),
        ("t.graphml", b"id,a", "cannot be read as GraphML"),
    ],
    ids=range(8),
)
def test_unreadable_files(tmp_path, monkeypatch, name, content, message):
    monkeypatch.setattr(files, "MAX_TEXT_BYTES", 1000)
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ow.InputError, match=message):
        ow.read(tmp_path / name)


def test_paths(tmp_path):
    (tmp_path / "t[1].csv").write_text(PLAIN)
    assert ow.read(tmp_path / "t[1].csv").shape == TABLE.shape
    for path, message in ((tmp_path, "is a folder"), (tmp_path / "other.csv", "No file matches")):
        with pytest.raises(ow.InputError, match=message):
            ow.read(path)


def test_real_counts_equal_pandas(shared):
    path = shared / "data" / "lusc_counts" / "mirna.tsv.gz"
    np.testing.assert_array_equal(ow.read(path), pd.read_csv(path, sep="\t", index_col=0))


@pytest.mark.parametrize("bound", ["<0.1", "< LOD", ">1000", "≤5"])
def test_bounds_among_numbers_are_refused_and_bounds_alone_are_categories(tmp_path, bound):
    path = tmp_path / "assay.csv"
    path.write_text(text := f"id,a,b\ns1,{bound},2\ns2,{bound},4\ns3,5,7\ns4,{bound},3\n", encoding="utf-8")
    with pytest.raises(ow.InputError, match=r"line 2 .* is not a number.*limit of detection"):
        ow.read(path)
    assert ow.read(path, categorical="a")["a"].nunique() == 2
    path.write_text(text.replace(",5,", ",>50,"), encoding="utf-8")
    assert ow.read(path)["a"].dtype == "category"
