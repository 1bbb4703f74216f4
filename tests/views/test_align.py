"""Alignment by ID, and the checks that come with it."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from omicweave.errors import InputError
from omicweave.io.read import read_views
from omicweave.io.trees.newick import parse_newick
from omicweave.ledger import Ledger
from omicweave.views.align import align, align_annotation, membership, original_order, shared_entities
from omicweave.views.checks import cluster_counts
from omicweave.views.ids import match_ids

IDS = [f"s{number}" for number in range(274)]


def table(ids, seed=0):
    return pd.DataFrame(np.random.default_rng(seed).normal(size=(len(ids), 3)), list(ids), list("xyz"))


def aligned(views, **options):
    return align(views, ledger=Ledger(), **options)


def test_order_of_rows_and_views_does_not_matter():
    a, b = table(IDS[:12]), table(IDS[2:14], 1)
    views = aligned({"v10": b.sample(frac=1, random_state=0), "v2": a[::-1]})
    assert list(views) == ["v2", "v10"]
    pd.testing.assert_frame_equal(views["v2"], a, check_names=False)
    pd.testing.assert_frame_equal(views["v10"], b, check_names=False)


def test_partial_views_give_their_union_or_their_intersection():
    views = aligned({"all": table(IDS[::-1]), "few": table(IDS[100:218], 1)})
    assert membership(views).sum().to_dict() == {"all": 274, "few": 118}
    shared, others = shared_entities(views)
    assert (list(shared), list(others)) == (IDS[100:218], IDS[:100] + IDS[218:])


def test_results_go_back_to_the_order_and_values_that_were_given():
    views = {"table": table([10, 2, 7, 1]), "network": nx.path_graph([3, 1, 2, 7])}
    ids = membership(aligned(views)).index
    rows, index = original_order(views, ids)
    assert list(index) == [10, 2, 7, 1, 3]
    assert list(ids[rows]) == ["10", "2", "7", "1", "3"]


def test_rows_padded_with_missing_values_are_absent():
    views = aligned({"a": table(IDS[:77]), "b": table(IDS[:45], 1).reindex(IDS[:77])})
    assert list(views["b"].index) == IDS[:45]


def test_trees_with_different_tips_keep_their_distances():
    first, second = parse_newick("((d:1,b:2):3,(c:1,a:1):1);((a:1,b:1):1,(c:1,e:1):1);")
    views = aligned({"1": first, "2": second, "g": nx.path_graph("cab")})
    assert list(shared_entities(views)[0]) == ["a", "b", "c"]
    assert views["1"].distances()[0].tolist() == [0, 7, 2, 6]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Homo sapiens", "Homo_sapiens"),
        ("A-1", "A.1"),
        ("ab1", "AB1"),
        ("12-a", "X12.a"),
        ("007", "7"),
        ("Zoé", "Zoe\u0301"),
    ],
)
def test_a_single_near_match_stops_the_run(one, other):
    with pytest.raises(InputError, match="nearly match") as error:
        aligned({"a": table([*IDS[:20], one]), "b": table([*IDS[:20], other])})
    assert f"{one!r} in view 'a'" in str(error.value)
    assert f"{other!r} in view 'b'" in str(error.value)


def test_alike_ids_are_different_entities_if_a_view_has_both():
    views = aligned({"a": table([*IDS[:5], "7", "007", "CD4+"]), "b": table([*IDS[:5], "7", "CD4-"])})
    assert len(membership(views)) == 9


@pytest.mark.parametrize(
    ("views", "message"),
    [
        ({}, "no named views"),
        ({"a": table(IDS[:50]), "b": table(IDS[47:90])}, "'b' shares only 3 of its 43 IDs"),
        (
            {"a": table(IDS[:9]), "b": table(IDS[:9]), "c": table(IDS[9:15]), "d": table(IDS[9:15])},
            "'c' shares only 0",
        ),
        ({"a": table(IDS[:9]), "b": table(IDS[:9]).T}, "transpose it"),
        ({"a": table(IDS[:2])}, "has 2 IDs"),
        ({"a": table(IDS[:9]) * 0}, "'a' is constant"),
        ({"a": table(IDS[:9])[[]]}, "no features"),
        ({"a": parse_newick("(a:0,b:0,c:0);")[0]}, "'a' is constant"),
        (
            {"a": table("abc").assign(y=[1, -np.inf, 2])},
            "'a' has an infinite value for sample 'b' in feature 'y'",
        ),
        ({"a": table("abcde").assign(y=[1.5, "low", 2, 3, 4])}, "word 'low' for sample 'b' in feature 'y'"),
        ({"a": table(IDS[:9]).reset_index()}, "make them the index"),
        ({"a": table("aba")}, "has the ID 'a' more than once"),
    ],
)
def test_faults(views, message):
    with pytest.raises(InputError, match=message):
        aligned(views)


def test_copies_and_square_tables_are_recorded_and_inputs_unchanged():
    ledger, repeated = Ledger(), table("xyz").set_axis(list("ggh"), axis=1)
    views = align({"a": table("xyz"), "b": repeated}, ledger=ledger)
    assert list(ledger.to_frame()["action"]) == ["read as a table", "renamed", "kept"]
    assert (list(views["b"].columns), list(repeated.columns)) == (["g", "g (2)", "h"], list("ggh"))


def test_replicate_barcodes_follow_a_fixed_rule():
    barcodes = [
        "TCGA-AA-0001-01B-11R",
        "TCGA-AA-0001-01A-11R",
        "tcga.aa.0001.01a.21r",
        "TCGA-AA-0001-06A",
        "TCGA-AA-0002-11A",
        "own",
    ]
    given = table(barcodes)
    for rows in (given, given[::-1]):
        ledger = Ledger()
        patients = match_ids(rows, name="v", match="patient", ledger=ledger)
        assert patients["x"].to_dict() == {"TCGA-AA-0001": given["x"].iloc[2], "own": given["x"].iloc[5]}
        assert (ledger.to_frame()["action"] == "dropped").sum() == 4
    samples = match_ids(given, name="v", match="sample", ledger=Ledger())
    assert set(samples.index) == {"TCGA-AA-0001-01", "TCGA-AA-0001-06", "TCGA-AA-0002-11", "own"}


def test_within_a_vial_the_analyte_decides_as_it_does_for_downloads():
    barcodes = [f"TCGA-AA-0001-{end}" for end in ("01A-11H", "01A-21R", "01A-31T", "01A-41D", "01B-11H")]
    for best in range(4):
        given = table(barcodes[best:])
        kept = match_ids(given, name="v", match="sample", ledger=Ledger())
        assert kept["x"].tolist() == [given["x"].iloc[0]]


def test_barcodes_of_different_lengths():
    patients = [f"TCGA-AA-000{number}" for number in range(6)]
    views = {"a": table([f"{id_}-01A-11R" for id_ in patients]), "b": table(patients, 1)}
    with pytest.raises(InputError, match="match: patient"):
        aligned(views)
    assert membership(aligned(views, match="patient")).sum(axis=1).to_dict() == dict.fromkeys(patients, 2)
    samples = pd.Index([f"{patients[0]}-01", f"{patients[0]}-06", f"{patients[1]}-01"])
    notes = align_annotation(views["b"], samples, name="clinical", match="sample", ledger=Ledger())
    np.testing.assert_array_equal(notes, views["b"].iloc[[0, 0, 1]])


def test_annotations_follow_the_views():
    notes, ledger = table(IDS[2:]), Ledger()
    found = align_annotation(notes, pd.Index(["s3", "s0", "s2"]), name="labels", ledger=ledger)
    np.testing.assert_array_equal(found["x"], [notes["x"]["s3"], np.nan, notes["x"]["s2"]])
    assert list(ledger.to_frame()["item"]) == ["s0", "270"]
    for ids, message in ((["s3", "S4"], "nearly match"), (["p", "q"], "shares only 0")):
        with pytest.raises(InputError, match=message):
            align_annotation(notes, pd.Index(ids), name="labels", ledger=ledger)


def test_more_clusters_than_entities():
    with pytest.raises(InputError, match="5 samples cannot form 6 clusters"):
        cluster_counts(6, 5)


def test_a_tree_of_two_taxa_is_left_out_among_others(tmp_path):
    (tmp_path / "genes.nwk").write_text("((a:1,b:1):1,c:2); (a:1,z:1); ((a:1,c:1):1,b:2);")
    trees, ledger = read_views("gene", tmp_path / "genes.nwk"), Ledger()
    assert list(align(trees, ledger=ledger)) == ["gene_1", "gene_3"]
    assert ledger.to_frame()["item"].tolist() == ["gene_2"]
    with pytest.raises(InputError, match="has 2 IDs"):
        align({"only": trees["gene_2"]}, ledger=ledger)


def test_rows_of_other_cohorts_are_counted_but_a_near_miss_is_listed():
    ours = pd.Index([f"TCGA-AA-{number:04}-01" for number in range(5)])
    others = [f"TCGA-BB-{number:04}-01{vial}" for number in range(30) for vial in "AB"]
    rows, ledger = [*ours[:3], "TCGA-AA-0003-06", *others], Ledger()
    ledger.add("survival", "entity", [ours[4], "TCGA-CC-0001-01"], "its time or event is missing")
    align_annotation(table(rows), ours, name="survival", match="sample", ledger=ledger)
    notes = ledger.to_frame().query("what != 'IDs'")
    assert list(zip(notes["item"], notes["action"], strict=True)) == [
        (ours[3], "not scored"),
        (ours[4], "dropped"),
        (ours[4], "not scored"),
        ("TCGA-AA-0003-06", "not used"),
        ("61", "counted"),
    ]
