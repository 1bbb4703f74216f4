"""Gene trees and networks from files to the answer, the tables and the figures."""

import networkx
import numpy as np
import pytest

import omicweave as ow
from drawing import faults
from omicweave.io.results import read_table
from omicweave.io.write import write_networks, write_trees
from omicweave.plot.style import house_style
from omicweave.report.answer import answer, placed_answer
from omicweave.report.figures.listing import study_figures
from omicweave.report.methods_text import methods_paragraph
from omicweave.report.results import Results
from omicweave.report.tables import tables
from omicweave.stages.report import write_answer
from simulated_trees import named, splits, swapped
from simulated_views import edge_chances, gene_trees, islands, networks
from simulated_views import tables as simulated_tables
from studies import analyse


def run(folder, path, **compare):
    study = {"views": {"v": {"path": str(path)}}, "compare": compare, "methods": [], "stability": 3}
    results = Results(folder / "study", analyse(folder / "study", study))
    with house_style():
        figures = {figure.name: faults(figure.draw()[0]) for figure in study_figures(results)}
    assert not any(figures.values()), figures
    write_answer(placed_answer(results), folder / "answer.txt")
    assert len((folder / "answer.txt").read_text().splitlines()) == len(answer(results))
    return results, {found.headline: " ".join(found.sentences) for _, found in answer(results)}, figures


def test_islands_of_gene_trees_with_gaps_and_a_stray_tree(tmp_path):
    rng = np.random.default_rng(0)
    trees = list(islands(rng, 40, [15, 15], missing=0.05)[0].values())
    write_trees(named(trees + gene_trees(rng, 40, 1)), tmp_path / "genes.nwk")
    results, answer, figures = run(tmp_path, tmp_path / "genes.nwk", outgroup="t3")
    assert "share of splits in common" in answer["30 of the 31 trees fall into 2 groups"]
    assert "“v_gene_31”" in next(
        text for headline, text in answer.items() if "1 tree agrees with no other" in headline
    )
    assert list(figures) == ["view_groups", "view_similarity", "membership", "consensus_trees", "outliers"]
    assert "gene concordance factors" in methods_paragraph(results)

    folder = results.folder / "compare" / "mfa"
    outliers = read_table(folder / "outliers.tsv")
    assert list(outliers) == ["view", "entity", "score"]
    assert outliers.loc[outliers["entity"].isna(), "view"].tolist() == ["v_gene_31"]
    tree, majority = (ow.read(folder / "consensus" / f"group_1{kind}.nwk") for kind in ("", "_majority"))
    assert tree.parents[tree.ids.get_loc("t3")] == len(tree.parents) - 1
    assert splits(majority) == {split: share for split, share in splits(tree).items() if share > 0.5}
    assert len(read_table(folder / "consensus" / "group_1_splits.tsv")) == 37


def test_a_misplaced_taxon_is_named_in_the_answer(tmp_path):
    trees = gene_trees(np.random.default_rng(0), 40, 1) * 6
    steps = trees[0].distances(np.ones(79))
    first, second = trees[0].ids[list(np.unravel_index(steps.argmax(), steps.shape))]
    write_trees(named([swapped(trees[0], first, second), *trees]), tmp_path / "genes.nwk")
    _, answer, _ = run(tmp_path, tmp_path / "genes.nwk")
    assert "The 7 trees show one shared pattern" in answer
    assert f"{first} in v_gene_1" in answer["2 taxa are out of place in some tree"]


def test_a_misspelt_outgroup_stops_the_study_before_it_is_compared(tmp_path):
    write_trees(named(gene_trees(np.random.default_rng(0), 10, 3)), tmp_path / "genes.nwk")
    with pytest.raises(ow.InputError, match="'T3' is in no tree"):
        run(tmp_path, tmp_path / "genes.nwk", outgroup="T3")
    assert not (tmp_path / "study" / "compare").exists()


def test_signed_directed_networks_in_two_groups(tmp_path):
    rng, views = np.random.default_rng(0), {}
    for kind in "ab":
        chances, signs = edge_chances(rng, "hubs", 70), rng.choice([-2.0, 1.0], (70, 70))
        for name, network in networks(rng, chances, 3)[0].items():
            views[f"{kind}_{name}"] = ow.Network.from_strengths(
                np.triu(network.strengths.toarray() * signs), network.ids, directed=True
            )
    write_networks(views, tmp_path / "edges.tsv")
    results, answer, _ = run(tmp_path, tmp_path / "edges.tsv")
    assert "Of the edges that either" in answer["The 6 networks fall into 2 groups"]
    assert "Edges specific to a group" in [table.title for table in tables(results)]
    folder = results.folder / "compare" / "mfa" / "consensus"
    edges, graph = read_table(folder / "group_1.tsv"), networkx.read_graphml(folder / "group_1.graphml")
    assert graph.is_directed()
    assert (edges["strength"] < 0).any()
    for edge in edges.itertuples():
        expected = {"strength": edge.strength, "support": edge.support}
        assert graph.edges[edge.source, edge.target] == pytest.approx(expected)


def test_overlapping_stories_name_the_views_that_share_nothing(tmp_path):
    first, second = simulated_tables(np.random.default_rng(0), [40, 40], related=False).values()
    for name, table in {"a": first, "b": second, "both": first.join(second, rsuffix="b")}.items():
        ow.write(table, tmp_path / f"{name}.tsv")
    _, answer, _ = run(tmp_path, tmp_path / "*.tsv")
    assert "“v_a” with “v_b”" in answer["The 3 views show different patterns that overlap"]


def test_tiny_trees_are_not_called_unrelated(tmp_path):
    (tmp_path / "genes.nwk").write_text("((a,b),c,(d,e));\n((a,b),d,(c,e));")
    assert "The 2 trees are too small to tell whether they agree" in run(tmp_path, tmp_path / "genes.nwk")[1]


def test_a_node_that_differs_between_two_conditions_is_listed_in_both(tmp_path):
    rng = np.random.default_rng(4)
    write_networks(networks(rng, edge_chances(rng, "random"), 4, 2, 2)[0], tmp_path / "edges.tsv")
    _, answer, _ = run(tmp_path, tmp_path / "edges.tsv")
    assert "divide evenly" in answer["2 nodes are rewired in some network"]
