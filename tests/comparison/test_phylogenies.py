"""Distances between phylogenies and their consensus, against phangorn, ape and the true species tree."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.spatial.distance import pdist, squareform

import omicweave as ow
from omicweave import limits
from omicweave.comparison.phylogeny.joining import neighbour_joining
from omicweave.io.trees.newick import parse_newick
from simulated_trees import (
    coalescent,
    internode_joining,
    named,
    pruned,
    robinson_foulds,
    splits,
    with_rates,
    yule,
)

REAL = {"mammals": "trees_mammals/trees.nwk", "carnivora": "trees_carnivora/genes/*.nwk"}


def compared(newick, **options):
    return ow.compare(named(parse_newick(newick)), **options)


def assert_same_tree(found, expected):
    assert robinson_foulds(found, expected) == 0
    assert_allclose(found.distances(), expected.subset(found.ids).distances(), atol=1e-9)


def clades(tree):
    starts, sizes = tree.spans
    leaves = tree.ids[np.argsort(starts[: len(tree.ids)])]
    return {frozenset(leaves[start : start + size]) for start, size in zip(starts, sizes, strict=True)}


def test_distances_equal_phangorns_on_the_shared_taxa(reference):
    trees = ow.read_views("tree", reference / "phylogenies" / "trees.nwk")
    expected = pd.read_csv(reference / "phylogenies" / "distances.tsv", sep="\t")
    whole = dict(list(trees.items())[:4])
    for views, rows in ((trees, expected), (whole, expected.query("second <= 4"))):
        for distance in ("robinson_foulds", "path"):
            found = ow.compare(views).tree_distances(distance).to_numpy()
            assert_allclose(found[rows["first"] - 1, rows["second"] - 1], rows[distance])


def test_neighbour_joining_equals_apes(reference, r_table):
    points = r_table("phylogenies/points")
    parents = np.full(2 * len(points) - 1, -1)
    parents[neighbour_joining(squareform(pdist(points)))] = np.arange(len(points), len(parents))[:, None]
    found = ow.Tree(parents, np.ones(len(parents)), points.index)
    assert robinson_foulds(found, ow.read(reference / "phylogenies" / "joined.nwk")) == 0


@pytest.mark.parametrize("name", REAL)
def test_real_gene_trees_keep_their_majority_splits(shared, reference, name):
    trees = ow.read_views("gene", shared / "data" / REAL[name])
    comparison, folder = ow.compare(trees), reference / "phylogenies"
    distances = comparison.tree_distances().loc[list(trees), list(trees)]
    expected = pd.read_csv(folder / f"{name}_robinson_foulds.tsv", sep="\t")
    assert distances.sum().tolist() == expected["sum"].tolist()
    assert distances.iloc[0].tolist() == expected["to_first"].tolist()

    everyone, majority = frozenset(comparison.ids), {}
    for count, taxa in pd.read_csv(folder / f"{name}_majority.tsv", sep="\t").itertuples(index=False):
        side = frozenset(taxa.split())
        majority[everyone - side if min(everyone) in side else side] = count / len(trees)
    assert splits(comparison.majority_tree()) == pytest.approx(majority)
    assert majority.keys() < splits(comparison.consensus_tree()).keys()
    assert len(comparison.splits()) == len(everyone) - 3
    assert comparison.verdict == "one story"

    strong = {split for split, share in majority.items() if share >= 0.75}
    for rng in map(np.random.default_rng, range(3)):
        thinned = {gene: pruned(rng, tree, 0.2) for gene, tree in trees.items()}
        assert strong <= splits(ow.compare(thinned).consensus_tree()).keys()


def test_1kp_is_compared_on_all_its_taxa(shared):
    trees = ow.read_views("gene", shared / "data" / "trees_1kp" / "trees.nwk.gz")
    comparison = ow.compare(trees, outgroup=["Uronema_sp", "Nephroselmis_pyriformis"])
    tree = comparison.consensus_tree()
    assert (len(tree.ids), len(splits(tree)), comparison.verdict) == (103, 100, "one story")
    assert {"Zea_mays", "Sorghum_bicolor", "Oryza_sativa", "Brachypodium_distachyon"} in clades(tree)


def test_the_consensus_is_closer_to_the_species_tree_than_neighbour_joining():
    ours = theirs = 0
    for rng in map(np.random.default_rng, range(12)):
        species = yule(rng, 30, 0.7)
        trees = [pruned(rng, coalescent(rng, species), 0.3) for _ in range(80)]
        ours += len(splits(species).keys() - splits(ow.compare(named(trees)).consensus_tree()))
        theirs += len(splits(species).keys() - internode_joining(trees))
    assert ours < theirs < 12 * 27 / 4


@pytest.mark.parametrize(
    "newick",
    [
        "((A:5,B:1):1,(C:5,D:1):1);",
        "(A:1,B:2,(C:3,(D:1,E:2):1):4);",
        "(((A:1,B:2,C:3,D:1):1,E:2):3,(F:1,G:1,H:4):0.5);",
        "(((A:1,B:1):2,C:3):1,(D:2,E:2):2);",
        "(A:1,(B:2,C:3):1);",
    ],
    ids=["long branches", "unrooted", "polytomies", "time tree", "three taxa"],
)
def test_copies_of_a_tree_give_that_tree_with_its_root(newick):
    comparison, (tree,) = compared(3 * newick), parse_newick(newick)
    assert_same_tree(found := comparison.consensus_tree(), tree)
    assert clades(found) == clades(tree)
    assert comparison.splits()["support"].eq(1).all()
    assert comparison.verdict == "one story"
    assert comparison.outliers.empty


@given(st.integers(0, 10_000), st.integers(6, 40))
def test_prunings_of_one_tree_give_that_tree(seed, taxa):
    rng = np.random.default_rng(seed)
    tree = with_rates(rng, yule(rng, taxa))
    comparison = ow.compare(named(pruned(rng, tree, 0.2) for _ in range(60)))
    assert_same_tree(comparison.consensus_tree(), tree)


@given(st.integers(0, 10_000), st.integers(5, 25), st.integers(2, 9))
def test_the_majority_rule_tree_has_exactly_the_splits_of_most_trees(seed, taxa, genes):
    rng = np.random.default_rng(seed)
    species = yule(rng, taxa, 0.5)
    trees = [with_rates(rng, coalescent(rng, species)) for _ in range(genes)]
    counts = pd.Series([split for tree in trees for split in splits(tree)]).value_counts() / genes
    assert splits(ow.compare(named(trees)).majority_tree()) == pytest.approx(counts[counts > 0.5].to_dict())


def test_support_counts_only_the_trees_that_could_show_a_split():
    comparison = compared(3 * "((A,B),C,(D,E));" + "((A,C),B,(D,E));" + 5 * "(A,C,(D,E));")
    assert comparison.splits()[["taxa", "support", "trees"]].to_numpy().tolist() == [
        ["D, E", 1, 9],
        ["A, B", 0.75, 4],
    ]


def test_trees_with_no_taxon_in_all_are_compared():
    ladder = parse_newick("(((((((A:1,B:1):1,C:2):1,D:3):1,E:4):1,F:5):1,G:6):1,H:7);")[0]
    trees = named(ladder.subset(ladder.ids.drop(taxon)) for taxon in ladder.ids)
    for route in ("mfa", "kernel"):
        assert_same_tree(ow.compare(trees, route).consensus_tree(), ladder)
    assert len(ow.compare(trees).individual_coordinates) == 8
    with pytest.raises(ow.InputError, match="Only 0 samples are in all 8 views"):
        ow.compare(trees, recipe="published")


@pytest.mark.parametrize("outgroup", ["C", ["D", "E"], ["A", "B", "C"]])
def test_the_root_parts_the_outgroup_from_the_rest(outgroup):
    newick = "(A:1,B:2,(C:3,((D:1,E:2):1,F:1):1):4);"
    comparison = compared(3 * newick, outgroup=outgroup)
    assert_same_tree(tree := comparison.consensus_tree(), parse_newick(newick)[0])
    assert {frozenset(outgroup), frozenset(tree.ids).difference(outgroup)} <= clades(tree)
    assert not comparison.notes


def test_an_outgroup_that_is_no_clade_is_noted_and_a_misspelt_one_refused():
    newick = 3 * "((Human,Chimp),Mouse,(Cow,Pig));"
    comparison = compared(newick, outgroup=["Human", "Cow"])
    comparison.consensus_tree()
    assert "no clade" in comparison.notes[0]
    with pytest.raises(ow.InputError, match=r"'mouse' is in no tree.*'Mouse'"):
        compared(newick, outgroup="mouse")
    with pytest.raises(ow.InputError, match="published there is no outgroup"):
        compared(newick, outgroup="Mouse", recipe="published")


def test_support_survives_a_file(tmp_path):
    tree = compared(2 * "((A,B),C,(D,E));" + "((A,C),B,(D,E));").consensus_tree()
    ow.write(tree, tmp_path / "tree.nwk")
    assert splits(ow.read(tmp_path / "tree.nwk")) == pytest.approx(splits(tree), abs=1e-4)
    assert sorted(splits(tree).values()) == pytest.approx([2 / 3, 1])


def test_astrals_trees_are_ordinary_input():
    newick = "(spA,(spB,((spC,spD)1:0.64,(spE,spF)0.97:1.28)1:0.31));"
    (tree,) = parse_newick(newick)
    assert tree.lengths[:6].tolist() == [0.64] * 6
    assert_same_tree(compared(3 * newick).consensus_tree(), tree)


def test_time_trees_give_a_time_tree():
    rng = np.random.default_rng(0)
    species = yule(rng, 20, 3.0)
    tree = ow.compare(named(pruned(rng, coalescent(rng, species), 0.1) for _ in range(40))).consensus_tree()
    assert tree.is_ultrametric


def test_above_the_limit_the_majority_splits_still_hold(monkeypatch):
    monkeypatch.setattr(limits, "EXACT_UP_TO", 20)
    rng = np.random.default_rng(0)
    species = yule(rng, 60)
    trees = [with_rates(rng, coalescent(rng, species)) for _ in range(5)]
    counts = pd.Series([split for tree in trees for split in splits(tree)]).value_counts()
    assert set(counts.index[counts > 2]) == splits(ow.compare(named(trees)).majority_tree()).keys()


def newick(tmp_path, *trees):
    (tmp_path / "trees.nwk").write_text("\n".join(trees))
    return ow.read_views("gene", tmp_path / "trees.nwk")


def test_an_outgroup_against_the_clock_keeps_the_lengths():
    tree = yule(np.random.default_rng(0), 12)
    rerooted = ow.compare(named([tree] * 3), outgroup=tree.ids[tree.lengths[:12].argmin()]).consensus_tree()
    np.testing.assert_allclose(rerooted.subset(tree.ids).distances(), tree.distances())


def test_trees_without_lengths_give_none_and_are_no_outliers_for_their_root(tmp_path):
    rest = "(f,(g,(h,(i,j))))"
    measured = "((a:.1,b:.2):.1,c:.3,(d:.1,(e:.2,(f:.1,(g:.3,(h:.1,(i:.2,j:.1):.1):.2):.1):.1):.2):.1);"
    bare = [f"((a,b),c,(d,(e,{rest})));"] * 3 + [f"(a,(b,(c,(d,(e,{rest})))));"]
    views = newick(tmp_path, measured, *bare)
    comparison = ow.compare(views)
    np.testing.assert_allclose(comparison.consensus_tree().distances(), views["gene_1"].distances())
    assert (comparison.splits()["support"] == 1).all()
    assert comparison.outliers.empty
    assert ow.compare(newick(tmp_path, *bare)).outliers.empty


def test_small_and_unresolved_trees_that_conflict_with_nothing_stay_in_the_group():
    rng = np.random.default_rng(0)
    species, trees = yule(rng, 30, 3.0), []
    trees += [coalescent(rng, species) for _ in range(20)] + [pruned(rng, species, 0.8) for _ in range(5)]
    trees.append(species.collapsed(species.spans[1] > 3))
    assert (ow.compare(named(trees)).groups == 1).all()
    assert (ow.compare(named([species, *trees[-1:] * 8])).groups == 1).all()


def test_a_chance_match_with_a_tiny_tree_rescues_no_random_tree():
    rng = np.random.default_rng(0)
    species, stray = yule(rng, 30, 3.0), yule(rng, 30)
    trees = [stray, *[species] * 5, *(pruned(rng, species, 26 / 30) for _ in range(10))]
    assert ow.compare(named(trees)).groups["gene_1"] == 0


def test_many_small_trees_agree_jointly_and_two_are_undecided():
    rng = np.random.default_rng(1)
    species = yule(rng, 6, 0.7)
    assert ow.compare(named(coalescent(rng, species) for _ in range(30))).groups.eq(1).mean() > 0.8
    assert ow.compare(named(yule(rng, 6) for _ in range(2))).verdict == "undecided"


def test_a_taxon_that_moves_across_a_small_tree_is_named(tmp_path):
    usual, moved = "((a,b),c,(d,(e,(f,(g,(h,(i,j)))))));", "((c,b),d,(e,(f,(g,(h,(i,(a,j)))))));"
    assert ow.compare(newick(tmp_path, *[usual] * 9, moved)).outliers["entity"].tolist() == ["", "a"]
    differences = ow.compare(newick(tmp_path, *[usual, moved] * 9)).group_differences
    assert set(differences["entity"]) == {"a"}
