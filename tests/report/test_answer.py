"""The sentences of a report say what the tables hold."""

import shutil

import numpy as np
import pandas as pd
import pytest

from omicweave.io.results import read_table, write_table
from omicweave.report import answer_clusters, answer_outcomes, answer_relations, answer_views, record
from omicweave.report.figures.listing import study_figures
from omicweave.report.methods_text import methods_paragraph
from omicweave.report.results import Results
from omicweave.report.tables import MOST_ROWS, tables
from omicweave.report.wording import listed
from studies import analyse, prepare

pytestmark = pytest.mark.xdist_group("report")


def answer(study, folder=None):
    results = Results(folder or study.folder, study.settings)
    found = (
        finding
        for topic in (answer_clusters, answer_relations, answer_outcomes, answer_views, record)
        for finding in topic.findings(results)
    )
    return {finding.headline: " ".join(finding.sentences) for finding in found}


def test_clear_classes_are_reported_as_such(marked_up):
    found = answer(marked_up)
    assert "3 clusters of 20, 20 and 20 patients" in found["The patients form 3 stable clusters"]
    assert "index is 1.00" in found["The clusters closely match “<b>kind</b>”"]
    assert "60 events among 60 patients" in found["The clusters differ in survival"]
    assert "batch" not in found["The clusters differ in “<u>age</u>”"]
    assert "60 new samples assigned to the clusters" in found
    assert found["9 of the 60 patients are missing from some view"] == (
        "They are used by weave, SNF and the comparison of the views. Each pair of views is judged on the "
        "patients that both hold. They are left out of MFA, where only the other 51 count."
    )


def test_noise_is_reported_as_such(noise):
    headlines = list(answer(noise))
    assert headlines[:2] == ["The data show no cluster structure", "The clusters hardly match “kind”"]
    assert "The 40 views are unrelated" in headlines


def test_the_groups_of_views_are_named_with_their_best_labels(networks):
    groups, labels = answer(networks).items()
    assert groups[0] == "The 9 views fall into 3 groups"
    assert "Group 2 is Net_4, Net_5 and Net_6." in groups[1]
    assert "The kernel method finds the same groups." in groups[1]
    assert "For “classification_3” the best consensus is that of group 3, cut into 5 clusters" in labels[1]


def test_groups_that_depend_on_scaling_are_flagged(networks, tmp_path):
    folder = shutil.copytree(networks.folder, tmp_path / "copy")
    groups = read_table(folder / "view_groups.tsv", index="view")[["group"]]
    write_table(4 - groups, folder / "compare/mfa/other_scaling.tsv")
    assert answer_views.other_scaling(Results(folder, networks.settings)) == ""
    write_table(groups.clip(upper=2), folder / "compare/mfa/other_scaling.tsv")
    sentences = answer(networks, folder)["The 9 views fall into 3 groups"]
    assert "other groups, {Net_1, Net_2, Net_3} and {Net_4," in sentences


@pytest.mark.parametrize(
    ("alone", "verdict"), [(0.4, "helped"), (0.61, "did about as well"), (0.9, "did worse")]
)
def test_fusing_is_judged_against_the_best_single_view(trained, tmp_path, alone, verdict):
    folder = shutil.copytree(trained.folder, tmp_path / "copy")
    scores = pd.DataFrame({"method": ["snf", "view:mirna", "view:mrna"], "ari": [0.6, 0.1, alone]})
    write_table(scores.assign(labels="kind", clusters=3), folder / "ari.tsv")
    sentences = answer(trained, folder)["The clusters partly match “kind”"]
    assert f"“mrna”, reaches {alone:.2f} with 3 clusters, so fusing {verdict}." in sentences


def test_a_view_that_does_not_see_the_clusters_is_named(trained, tmp_path):
    assert "hardly show" not in str(answer(trained))
    folder = shutil.copytree(trained.folder, tmp_path / "copy")
    rows = read_table(path := folder / "evaluation/view_separation.tsv")
    write_table(rows.assign(separation=rows["view"].map({"mirna": 0.05, "mrna": 0.9})), path)
    assert "mainly from “mrna”, and hardly show in “mirna”." in str(answer(trained, folder))


def test_the_methods_paragraph_names_what_ran_and_nothing_else(marked_up, networks, trained):
    texts = [
        methods_paragraph(Results(study.folder, study.settings)) for study in (marked_up, networks, trained)
    ]
    phrases = {
        "log-rank": [True, False, False],
        "shortest paths": [False, True, False],
        "cosine between": [False, True, False],
        "adjusted RV": [True, False, True],
        "counted as reproducible": [True, False, False],
        "was set to 3": [False, False, True],
        "epochs = 3": [False, False, True],
    }
    assert {phrase: [phrase in text for text in texts] for phrase in phrases} == phrases


def test_tables_are_bounded_and_know_their_full_length(noise):
    shown = {table.title: table for table in tables(Results(noise.folder, noise.settings))}
    assert max(len(table.rows) for table in shown.values()) == MOST_ROWS
    assert shown["Views"].total == shown["Input files"].total - 1 == 40
    (dropped,) = shown["What was dropped or changed"].rows
    assert dropped[-3:] == ["40", "40", "<constant>"]


def test_a_subtype_study_sets_no_consensus_tree_beside_its_clusters(marked_up):
    def mentions(**changes):
        results = Results(marked_up.folder, marked_up.settings | changes)
        return [
            any("consensus trees" in headline for headline in answer(results)),
            "Trees and labels" in [table.title for table in tables(results)],
            "Consensus trees" in methods_paragraph(results),
            "consensus_trees" in [figure.name for figure in study_figures(results)],
        ]

    assert not any(mentions())
    assert all(mentions(methods=[]))
    assert all(mentions(paper_figures="lung"))


def test_lists_read_as_prose():
    assert [listed("abcdef"[:count], 3) for count in (1, 2, 4, 6)] == [
        "a",
        "a and b",
        "a, b, c and d",
        "a, b, c and 3 more",
    ]


def changed(study, tmp_path, name, change):
    """The answer after one of a study's tables has been changed."""
    folder = shutil.copytree(study.folder, tmp_path / "copy", dirs_exist_ok=True)
    write_table(change(read_table(folder / name)), folder / name)
    return answer(study, folder)


def test_groups_no_more_alike_within_than_between_are_no_groups(networks, tmp_path):
    crossed = [1, 2, 3] * 3
    found = changed(networks, tmp_path, "compare/mfa/view_groups.tsv", lambda t: t.assign(group=crossed))
    assert "here into {Net_1, Net_4, Net_7}" in found["The 9 views form no clear groups"]


def test_a_group_of_one_view_is_no_consensus(networks, tmp_path):
    lone = [1] * 4 + [2] * 4 + [3]
    changed(networks, tmp_path, "compare/mfa/view_groups.tsv", lambda t: t.assign(group=lone))
    scores = pd.DataFrame({"tree": ["all", "group_3"], "labels": "kind", "clusters": 2, "ari": [0.4, 0.9]})
    write_table(scores, tmp_path / "copy/compare/mfa/ari_over_cuts.tsv")
    found = answer(networks, tmp_path / "copy")
    assert "0.40; “Net_9” alone 0.90" in found["The consensus trees partly match “kind”"]


def test_the_headline_counts_only_stable_clusters_as_stable(marked_up, tmp_path):
    found = changed(
        marked_up, tmp_path, "fusion/weave/clusters.tsv", lambda t: t.assign(stability=[1, 0.7, 0.4])
    )
    assert "Clusters 2 and 3 change when subsamples" in found["Only 1 of the 3 clusters is reproducible"]


@pytest.mark.parametrize(
    ("verdict", "parted", "headline", "sentence"),
    [
        (
            "untested",
            ["untested"] * 3,
            "The patients are split into 3 untested clusters",
            "could not be tested",
        ),
        (
            "continuum",
            ["no gap"] * 3,
            "The 3 clusters look like slices of a continuum",
            "No cluster is set apart",
        ),
        (
            "continuum",
            ["gap", "gap", "no gap"],
            "The patients form 2 separate groups, which are cut into 3 clusters",
            "Gaps separate only these groups: cluster 1; clusters 2 and 3.",
        ),
    ],
)
def test_clusters_without_gaps_are_not_called_stable(
    marked_up, tmp_path, verdict, parted, headline, sentence
):
    folder = shutil.copytree(marked_up.folder, tmp_path / "copy") / "fusion/weave"
    for name in ("summary.tsv", "by_clusters.tsv"):
        write_table(read_table(folder / name).assign(verdict=verdict), folder / name)
    gaps = read_table(folder / "gaps.tsv").query("clusters == 3")
    write_table(gaps.assign(parted=parted), folder / "gaps.tsv")
    assert sentence in answer(marked_up, tmp_path / "copy")[headline]


def test_a_stable_number_is_named_when_the_leading_one_is_not(marked_up, tmp_path):
    folder = shutil.copytree(marked_up.folder, tmp_path / "copy") / "fusion/weave"
    write_table(read_table(folder / "summary.tsv").assign(verdict="unstable"), folder / "summary.tsv")
    judged = read_table(folder / "by_clusters.tsv")
    judged["verdict"] = np.where(judged["clusters"] == 2, "stable", "unstable")
    write_table(judged, folder / "by_clusters.tsv")
    assert "The 3 clusters are not stable; a split into 2 is stable" in answer(marked_up, tmp_path / "copy")


def small_study(folder, entities, **more):
    """Two tables of 200 features of noise."""
    rng, ids = np.random.default_rng(0), [f"s{number}" for number in range(entities)]
    for name in "ab":
        pd.DataFrame(rng.normal(size=(entities, 200)), ids).add_prefix("f").to_csv(folder / f"{name}.csv")
    views = {name: {"path": str(folder / f"{name}.csv"), "entities": "rows"} for name in "ab"}
    study = {"stability": 2, **more, "views": views | more.get("views", {})}
    return Results(folder / "study", analyse(folder / "study", study))


def test_a_tiny_study_states_what_was_used_and_the_level_of_chance(tmp_path):
    results = small_study(tmp_path, 6, methods=["weave", "snf"])
    evidence = tmp_path / "study/fusion/weave/evidence.tsv"
    write_table(read_table(evidence).head(1), evidence)
    text = methods_paragraph(results)
    assert "neighbours = 3," in text
    assert "was the only one" in text
    assert "groups' stability" not in text
    assert "Groups of views" not in [table.title for table in tables(results)]
    undecided = answer(results)["The 2 views are too small to tell whether they agree"]
    assert "Permuting the samples gives 0.00 on average" in undecided


def test_an_annotation_that_is_also_a_view_confirms_nothing(tmp_path):
    stages = pd.DataFrame({"stage": list("AB") * 10}, [f"s{number}" for number in range(20)])
    stages.to_csv(first := tmp_path / "stages.csv")
    stages.to_csv(copy := tmp_path / "copy.csv")
    results = small_study(
        tmp_path, 20, views={"c": {"path": str(first)}}, clinical=str(first), labels=str(copy)
    )
    found = answer(results)
    assert "also the view “c”" in found["The clinical file cannot confirm the clusters"]
    assert "The labels file cannot confirm the clusters" in found
    compared = Results(results.folder, results.settings | {"methods": []})
    assert "The labels file cannot confirm the trees" in answer(compared)
    assert "played no part" not in methods_paragraph(results)


def methods_of(folder, **views):
    settings = prepare(folder / "study", {"views": views})
    return methods_paragraph(Results(folder / "study", settings | {"methods": [], "compare": {"routes": []}}))


def test_the_methods_paragraph_states_the_steps_that_ran_by_default(tmp_path):
    import anndata

    rng = np.random.default_rng(0)
    counts = rng.poisson(rng.uniform(1, 30, 2100), (12, 2100)).astype(np.float32)
    counts[0] = counts[:, 0] = 0
    cells = pd.DataFrame({"kind": list("ab") * 6, "depth": np.linspace(1, 2, 12)}).rename("c{}".format)
    anndata.AnnData(counts, cells).write_h5ad(path := tmp_path / "cells.h5ad")
    view = {"path": str(path), "split_by": "kind"}
    text = methods_of(tmp_path, cells=view, sized=view | {"size_factors": "depth", "top_features": 20})
    assert (
        "“cells” were normalised for library size and transformed by log₂(x + 1), then reduced to the 2,000 "
        "genes of highest normalised dispersion (scanpy), then turned into a tree"
    ) in text
    assert "“sized” were normalised by the given size factors, then transformed by log₂(x + 1)," in text
    assert "Constant features were removed. We left out 1 sample of “cells” (no counts)" in text


def test_the_methods_paragraph_states_what_raw_counts_made_necessary(tmp_path):
    rng = np.random.default_rng(0)
    counts = pd.DataFrame(rng.poisson(rng.lognormal(3, 2, 400) * rng.uniform(0.5, 3, (40, 1))))
    counts.iloc[0, 5:] = 0
    counts.rename("s{}".format).add_prefix("g").to_csv(path := tmp_path / "counts.csv")
    text = methods_of(tmp_path, rna={"path": str(path), "entities": "rows"})
    assert "“rna” were normalised by DESeq2's size factors" in text
    assert "We left out 1 sample of “rna” (nearly empty" in text


def test_a_setting_that_changed_nothing_is_no_step(tmp_path):
    pd.DataFrame(np.random.default_rng(0).normal(size=(9, 5))).rename("s{}".format).to_csv(tmp_path / "a.csv")
    view = {"path": str(tmp_path / "a.csv"), "entities": "rows"}
    text = methods_of(tmp_path, all=view | {"top_features": 50}, few=view | {"top_features": 3})
    assert "The data of “few” were reduced to the 3 features of highest variance." in text
    assert "“all”" not in text
