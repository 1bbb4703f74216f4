"""Real trees and networks."""

import numpy as np

import omicweave as ow
from omicweave.cluster.agreement import ari_over_cuts
from omicweave.cluster.linkage import cut
from omicweave.io.results import read_table


def test_breast_cancer_networks_from_the_mirror(shared, reference, snakemake, tmp_path):
    snakemake(tmp_path, "brca_networks", "--config", f"mirror={shared / 'mirror'}")
    assert not (tmp_path / "results" / "sim_trees").exists()
    scores = read_table(tmp_path / "results" / "reproduction.tsv", text=True).query(
        "study == 'brca_networks'"
    )
    assert scores.query("status != 'match'")["obtained"].tolist() == ["10, 9, 9, 8"]  # see docs/papers.md
    built = read_table(tmp_path / "results" / "brca_networks" / "prepared" / "networks.tsv")
    for subtype in ("Basal", "Her2", "LumA", "LumB"):
        theirs = ow.read(reference / "brca" / "networks" / f"{subtype}.tsv", kind="network").edges()
        ours = built[built["layer"] == subtype]
        assert {*map(frozenset, zip(ours["source"], ours["target"], strict=True))} == {
            *map(frozenset, zip(theirs["source"], theirs["target"], strict=True))
        }


def test_consensus_of_mammal_gene_trees_has_the_known_clades(shared):
    tree = ow.compare(ow.read_views("gene", shared / "data" / "trees_mammals" / "trees.nwk")).consensus_tree()
    cuts = [cut(tree.linkage, clusters) for clusters in range(2, 37)]
    clades = {frozenset(tree.ids[labels == label]) for labels in cuts for label in np.unique(labels)}
    for clade in ({"Mouse", "Rat"}, {"Opossum", "Wallaby"}, {"Human", "Chimpanzee", "Gorilla", "Orangutan"}):
        assert clade in clades


def test_consensus_of_disconnected_layers_finds_the_research_groups(shared):
    folder = shared / "data" / "net_aucs"
    tree = ow.compare(ow.read_views("aucs", folder / "edges.tsv")).consensus_tree()
    labels = read_table(folder / "labels.tsv", index="sample_id")["label"]
    assert ari_over_cuts(tree.linkage, labels.reindex(tree.ids)).max() > 0.5


def test_bootstrap_trees_with_negative_branches(shared):
    comparison = ow.compare(ow.read_views("tree", shared / "data" / "trees_woodmice" / "trees.nwk"))
    assert comparison.similarity.shape == (201, 201)
    # The first tree is the one from all sites, around which the bootstrap trees scatter.
    assert comparison.rv["MFA"].drop("MFA").idxmax() == "tree_1"
