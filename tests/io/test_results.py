"""Result tables, archives and interrupted writes."""

import numpy as np
import pandas as pd
import pytest

from omicweave import Distances, Kernel, Network, Tree
from omicweave.geometry.from_view import geometry_of
from omicweave.io.archive import load_views, save_views
from omicweave.io.atomic import atomic
from omicweave.io.results import read_table, write_table
from omicweave.views.kinds import as_view

NAMES = ["007", "NA", "=1+1", "'=quoted", "@cell", "-minus", "-1", 'say "hi"', "tab\there", "细胞"]


def test_names_come_back_unchanged_and_are_never_formulas(tmp_path):
    table = pd.DataFrame({"=column": -np.arange(len(NAMES))}, pd.Index(NAMES, name="id"))
    write_table(table, tmp_path / "table.tsv")
    pd.testing.assert_frame_equal(read_table(tmp_path / "table.tsv", index="id"), table)
    lines = (tmp_path / "table.tsv").read_text().splitlines()
    assert lines[0] == "id\t'=column"
    assert [line for line in lines if line[0] in "=@+-"] == ["-1\t-6"]


def test_a_csv_file_has_commas(tmp_path):
    write_table(pd.DataFrame({"a": [1], "b": [2]}), tmp_path / "table.csv")
    assert (tmp_path / "table.csv").read_text() == "a,b\n1,2\n"


def test_every_kind_of_view_survives_the_archive(tmp_path):
    ids, apart = ["a/b", "细胞", "007"], np.array([[0, 1, 2], [1, 0, 2], [2, 2, 0.0]])
    views = {
        "../table": as_view("t", pd.DataFrame({"c": ["x", None, "y"], "n": [1, 2, np.nan]}, ids)),
        "tree": Tree([3, 3, 4, 4, -1], [1, 2, 3, 1, 0], ids),
        "network": Network(np.eye(4, k=1), ids),
        "distances": Distances(apart, ids),
        "kernel": Kernel(np.exp(-apart), ids),
    }
    save_views(views, tmp_path / "views.npz")
    loaded = load_views(tmp_path / "views.npz")
    pd.testing.assert_frame_equal(loaded["../table"], views["../table"])
    for name, view in views.items():
        assert type(loaded[name]) is type(view)
        assert np.array_equal(geometry_of(loaded[name]).distances(), geometry_of(view).distances())


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(tmp_path):
    def fill(text, then):
        with atomic(tmp_path / "out") as draft:
            draft.write_text(text)
            then()

    fill("old", lambda: None)
    with pytest.raises(ZeroDivisionError):
        fill("new", lambda: 1 / 0)
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    assert (tmp_path / "out").read_text() == "old"
