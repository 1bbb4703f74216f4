"""The default comparison: distances between trees, their groups, consensus and outliers; and networks."""

from functools import partial

import numpy as np

from cases.compare import write_networks, write_trees
from harness import Case, Python, R, Workflow


def write_genes(folder, size, taxa=200, missing=0.0, *, by_taxa=False):
    """Coalescent gene trees at uneven rates: `size` of them or, `by_taxa`, ten of that many taxa."""
    from omicweave.io.write import write_trees as write
    from simulated_trees import named
    from simulated_views import gene_trees

    taxa, genes = (size, 10) if by_taxa else (taxa, size)
    write(named(gene_trees(np.random.default_rng(size), taxa, genes, 2.0, missing)), folder / "trees.nwk")


def _on(file, work, folder):
    import omicweave as ow

    views = ow.read_views("view", folder / file)
    return lambda: work(ow.compare(views))


def _everything(found):
    consensus = found.consensus_network() if found.networks() else found.consensus_tree()
    return found.groups, consensus, found.outliers


def robinson_foulds(folder):
    return _on("trees.nwk", lambda found: found.tree_distances(), folder)


def map_and_groups(folder):
    return _on("trees.nwk", lambda found: (found.view_map, found.groups), folder)


def consensus(folder):
    return _on("trees.nwk", lambda found: (found.consensus_tree(), found.majority_tree()), folder)


def all_of_trees(folder):
    return _on("trees.nwk", _everything, folder)


def all_of_networks(folder):
    return _on("edges.tsv", _everything, folder)


def _in_r(name, package, timed, **options):
    return R(name, f"library({package}); trees <- ape::unroot(ape::read.tree('trees.nwk'))", timed, **options)


def _study(path, **options):
    return Workflow(lambda folder: {"views": {"view": {"path": path}}, "methods": []}, **options)


CASES = [
    Case(
        "robinson_foulds",
        "Robinson-Foulds distances of trees of 200 taxa, by trees",
        (1000, 100),
        write_genes,
        Python("omicweave", robinson_foulds),
        [_in_r("phangorn", "phangorn", "RF.dist(trees)")],
    ),
    Case(
        "map",
        "Their map and groups, by trees",
        (500, 100),
        write_genes,
        Python("omicweave", map_and_groups),
        [_in_r("treespace", "treespace", "findGroves(treespace(trees, method = 'RF', nf = 4), nclust = 2)")],
    ),
    Case(
        "consensus",
        "Their consensus with support and lengths, by trees",
        (1000, 100),
        write_genes,
        Python("omicweave", consensus),
        [_in_r("phangorn", "phangorn", "addConfidences(allCompat(trees), trees)")],
    ),
    Case(
        "gene_trees",
        "Trees of 500 taxa that each lack a fifth, to groups, consensus and outliers, by trees",
        (500, 5000),
        partial(write_genes, taxa=500, missing=0.2),
        Python("omicweave", all_of_trees),
        [],
        _study("trees.nwk"),
    ),
    Case(
        "large_phylogenies",
        "The same for ten phylogenies, by taxa",
        (2000, 10_000),
        partial(write_genes, by_taxa=True),
        Python("omicweave", all_of_trees),
        [],
        _study("trees.nwk", up_to=2000),
    ),
    Case(
        "dendrograms",
        "The same for nine dendrograms, by leaves",
        (1000, 20_000),
        write_trees,
        Python("omicweave", all_of_trees),
        [],
        _study("trees.nwk"),
    ),
    Case(
        "networks",
        "The same for nine networks, by nodes",
        (1000, 10_000),
        write_networks,
        Python("omicweave", all_of_networks),
        [],
        _study("edges.tsv"),
    ),
]
