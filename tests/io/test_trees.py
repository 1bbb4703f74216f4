"""Newick and Nexus."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import cophenet, linkage
from scipy.spatial.distance import squareform

import omicweave as ow
from omicweave.io.read import read_views
from omicweave.io.trees.newick import parse_newick, to_newick
from omicweave.io.write import write_trees
from omicweave.ledger import Ledger

PATHS = [[0, 3, 8], [3, 0, 9], [8, 9, 0]]


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("((a:1,b:2):3,c:4);", "abc"),
        ("((a:1,b:2):3,c:4)", "abc"),
        ("[&R] (\n (a : 1e0, b:2 [x, (y)])95/100:[&rate=1]3,\r\n c:4)root:7;\n\n", "abc"),
        ("(a:1,b:2,(c:3):4);", "abc"),
        ("(('it''s (a); b':1,\"x, [y]\":2):3,5'UTR_1:4);", ["it's (a); b", "x, [y]", "5'UTR_1"]),
        ("((007:1,NA:2):3,é 中:4);", ["007", "NA", "é 中"]),
        (
            "#NEXUS\nBEGIN TREES;\nTRANSLATE 1 a, 2 'b c',\n3 d;\n"
            "TREE * t [&l=1] = [&U] ((1:1,2:2):3,3:4);\nEND;",
            ["a", "b c", "d"],
        ),
        ("#nexus\nbegin taxa; taxlabels a b c; end;\nbegin trees; tree t=((1:1,2:2):3,3:4); end;", "abc"),
    ],
)
def test_dialects(text, labels):
    (tree,) = parse_newick(text)
    assert tree.labels == list(labels)
    np.testing.assert_array_equal(tree.distances(), PATHS)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(a,b,c);\n((a,b),c;", "tree 2.*brackets do not pair up"),
        ("(a,b),c);", "brackets do not pair up"),
        ("(a,b,c)\n(a,b,c)", "out of place"),
        ("(a(b,c),d);", "out of place"),
        ("(a:1 b:2,c:1);", "out of place"),
        ("(a:x,b:1);", "near .*a:x.*not a number"),
        ("(a:1,b,c:1);", "1 of its 3 branches have no length"),
        ("(a:0,5,b:1,5);", "decimal point"),
        ("(a,,c);", "no name"),
        ("('a'b,c);", "partly in quotes"),
        ("(a,b,a);", "tree 1.*has the ID 'a' more than once"),
        ("hello", "not a tree"),
        ("", "holds no tree"),
    ],
)
def test_faults(text, message):
    with pytest.raises(ow.InputError, match=message):
        parse_newick(text)


@given(st.text("(),:;ab1 '[]", max_size=14))
def test_any_text_is_a_tree_or_an_input_error(text):
    try:
        trees = parse_newick(text)
    except ow.InputError:
        return
    assert all(parse_newick(to_newick(tree))[0].labels == tree.labels for tree in trees)


@given(
    st.lists(
        st.text(st.characters(codec="utf-8", min_codepoint=32)).map(str.strip).filter(bool),
        min_size=2,
        unique=True,
    )
)
def test_any_names_and_exact_lengths_come_back(names):
    merges = linkage(np.random.default_rng(0).normal(size=(len(names), 3)), "ward")
    (tree,) = parse_newick(to_newick(ow.Tree.from_linkage(merges, names)))
    np.testing.assert_allclose(tree.subset(names).distances(), squareform(cophenet(merges)), atol=1e-13)


def test_a_ladder_of_20000_leaves():
    text = "(" * 19_999 + "t0:1.0" + "".join(f",t{leaf}:1.0):1.0" for leaf in range(1, 20_000))
    (tree,) = parse_newick(text)
    assert tree.depths.max() == 19_999
    again = parse_newick(to_newick(tree))[0].subset(tree.ids)
    np.testing.assert_array_equal(again.depths[:20_000], tree.depths[:20_000])


def test_negative_and_absent_lengths_are_recorded(tmp_path):
    (tmp_path / "t.txt").write_text("((a:1,b:-0.5):1,c:1);\n((a,b),c);\n")
    ledger = Ledger()
    trees = read_views("t", tmp_path / "t.txt", ledger=ledger)
    assert [tree.distances()[0, 1] for tree in trees.values()] == [1, 2]
    assert ledger.to_frame()[["view", "action"]].to_numpy().tolist() == [
        ["t_1", "set to 0"],
        ["t_2", "set to 1"],
    ]
    with pytest.raises(ow.InputError, match="holds 2 views"):
        ow.read(tmp_path / "t.txt")


def test_views_are_named_by_tree_or_file(tmp_path):
    (tree,) = parse_newick("((a:1,b:2):3,c:4);")
    write_trees({"B [cells]": tree, "T/NK; 5%": tree}, tmp_path / "both.tre")
    assert list(read_views("t", tmp_path / "both.tre")) == ["t_B [cells]", "t_T/NK; 5%"]
    for gene in ("g10", "g2"):
        ow.write(tree, tmp_path / f"{gene}.nwk")
        ow.write(tree, tmp_path / gene / "best.nwk")
    for pattern in ("*.nwk", "*/best.nwk"):
        assert list(read_views("t", tmp_path / pattern)) == ["t_g2", "t_g10"]


def test_real_collections(shared):
    ledger = Ledger()
    mice = read_views("mice", shared / "data" / "trees_woodmice" / "trees.nwk", ledger=ledger)
    assert len(mice) == 201
    assert set(ledger.to_frame()["action"]) == {"set to 0"}
    mammals = read_views("genes", shared / "data" / "trees_mammals" / "trees.nwk")
    assert [len(tree.ids) for tree in mammals.values()] == [37] * 424
