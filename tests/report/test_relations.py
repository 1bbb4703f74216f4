"""What the report says of labels, markers, survival and clinical variables is no more than is so."""

import shutil

import numpy as np
import pandas as pd
import pytest

from omicweave.evaluate.clinical import clinical_tests
from omicweave.evaluate.survival import kaplan_meier, median_times
from omicweave.io.results import read_table, write_table
from omicweave.report import answer_outcomes, answer_relations, answer_views
from omicweave.report.figures import fusions, outcomes
from omicweave.report.results import Results
from omicweave.report.tables import tables
from omicweave.report.wording import p_value, stated_p

pytestmark = pytest.mark.xdist_group("report")


def with_tables(study, tmp_path, replacements):
    """The results of a study in which some tables are others."""
    folder = shutil.copytree(study.folder, tmp_path / "copy", ignore=shutil.ignore_patterns("figures"))
    for name, table in replacements.items():
        write_table(table, folder / name)
    return Results(folder, study.settings)


def said(results, *topics):
    found = (
        own for topic in topics or (answer_relations, answer_outcomes) for own in topic.findings(results)
    )
    return {finding.headline: " ".join(finding.sentences) for finding in found}


def shown(results, title):
    (table,) = (table for table in tables(results) if table.title == title)
    return pd.DataFrame(table.rows, columns=table.headings)


def test_the_first_labelling_leads_and_each_gets_its_verdict(trained, tmp_path):
    pairs = {"z": (0.3, 0.58), "kind": (0.9, 0.5), "c": (0.5, 0.5), "d": (0.05, 0), "e": (0.2, 0.4)}
    rows = [
        (method, name, ari)
        for name in pairs
        for method, ari in zip(("snf", "view:mrna"), pairs[name], strict=True)
    ]
    scores = pd.DataFrame(rows, columns=["method", "labels", "ari"]).assign(clusters=3)
    text = said(with_tables(trained, tmp_path, {"ari.tsv": scores}))["The clusters partly match “z”"]
    assert "reaches 0.58 with 3 clusters, so fusing did worse. For “kind” the index is 0.90;" in text
    assert "reaches 0.50 with 3 clusters, so fusing helped." in text
    assert "Over all 5 labellings, fusing did worse for 2, helped for 1, did about as well for 1 and" in text


def test_a_partial_view_is_judged_on_the_entities_that_it_has(marked_up, tmp_path):
    who, labels = (
        Results(marked_up.folder).membership,
        read_table(marked_up.folder / "fusion/weave/labels.tsv"),
    )
    partial = who.columns[~who.all()][0]
    labels["cluster"] = labels["cluster"].mask(labels["id"].map(who[partial]) == 0, 4)
    scores = pd.DataFrame({"method": ["weave", f"view:{partial}"], "ari": [0.7, 1], "entities": [60, 51]})
    scores = scores.assign(labels="<b>kind</b>", clusters=3)
    found = said(with_tables(marked_up, tmp_path, {"ari.tsv": scores, "fusion/weave/labels.tsv": labels}))
    text = found["The clusters closely match “<b>kind</b>”"]
    assert "on 51 shared patients, where the fusion has 1.00, so fusing did about as well" in text


def test_the_first_labelling_leads_for_the_consensus_trees_too(networks, tmp_path):
    cuts = pd.DataFrame({"tree": "all", "labels": ["main", "kind"], "clusters": 2, "ari": [0.05, 0.9]})
    found = said(with_tables(networks, tmp_path, {"compare/mfa/ari_over_cuts.tsv": cuts}), answer_views)
    assert "0.90" in found["The consensus trees hardly match “main”"]


def test_a_cluster_without_markers_is_named(marked_up, tmp_path):
    markers = read_table(marked_up.folder / (name := "evaluation/markers.tsv"))
    results = with_tables(marked_up, tmp_path, {name: markers[markers["cluster"] != 2]})
    assert "No marker is found for cluster 2" in said(results)
    assert shown(results, "The clusters one by one")["Top markers"].eq("none of its own").tolist() == [
        0,
        1,
        0,
    ]


def test_a_bound_is_rounded_up():
    bounds = [p_value(value, True) for value in (1 / 10_001, 0.001, 0.000123)]
    assert [*bounds, p_value(0.000123), p_value(0)] == [
        "< 0.0001",
        "< 0.001",
        "< 0.00013",
        "0.00012",
        "< 1e−300",
    ]


def test_digits_beyond_all_doubt_are_not_stated():
    assert stated_p(pd.Series({"p_value": 9.6e-68})) == "p < 1e−10"
    assert (p_value(9.6e-68, is_bound=True), p_value(9.6e-68)) == ("< 1e−10", "9.6e−68")


def test_the_floor_is_nowhere_exact(marked_up):
    results = Results(marked_up.folder)
    found = said(results)
    assert "gives p < 0.0001 by permutation" in found["The clusters differ in survival"]
    assert "(p < 0.0002)" in found["The clusters differ in “<u>age</u>”"]
    assert set(shown(results, "All methods")["Survival p"]) == {"< 0.0001"}
    assert shown(results, "Clinical variables").loc[0, ["p", "Adjusted p"]].tolist() == [
        "< 0.0001",
        "< 0.0002",
    ]
    for figure, text in ((outcomes.survival, "Log-rank test: p < 0.0001"), (fusions.methods, "> 4.0")):
        drawn, _ = figure(results).draw()
        assert text in [own.get_text() for own in drawn.findobj(lambda artist: hasattr(artist, "get_text"))]


def test_a_p_value_above_the_floor_is_exact(marked_up, tmp_path):
    tests = read_table(marked_up.folder / (name := "evaluation/log_rank.tsv"))
    results = with_tables(marked_up, tmp_path, {name: tests.assign(p_value=0.2, p_value_is_bound=False)})
    assert "gives p = 0.2 by permutation" in said(results)["No difference in survival is found"]


def test_views_tied_at_the_floor_go_by_the_asymptotic_test(marked_up, tmp_path):
    tests = read_table(marked_up.folder / (name := "evaluation/log_rank.tsv")).tail(3)
    tests = tests.assign(method=["weave", "view:a", "view:b"], asymptotic_p_value=[1e-9, 1e-6, 1e-12])
    text = said(with_tables(marked_up, tmp_path, {name: tests}))["The clusters differ in survival"]
    assert "2 give p < 0.0001; by the asymptotic test “b” is the strongest" in text


def test_thin_medians_are_withheld_and_unequal_follow_up_is_said(marked_up, tmp_path):
    labels = pd.Series(np.repeat([1, 2], 30))
    survival = pd.DataFrame(
        {"time": [*range(1, 31), *range(101, 131)], "event": [0] * 28 + [1] * 22 + [0] * 10}
    )
    replacements = {
        f"evaluation/survival_{name}.tsv": table_of(survival, labels).assign(method="weave")
        for name, table_of in {"curves": kaplan_meier, "medians": median_times}.items()
    }
    text = said(with_tables(marked_up, tmp_path, replacements))["The clusters differ in survival"]
    assert "its median is 15.5 in cluster 1 and 126 in cluster 2" in text
    assert "time, is 116 (95% CI " in text
    assert "in cluster 2. No median is given for cluster 1, where it would rest on only 2 at risk." in text
    assert "unequal" not in said(Results(marked_up.folder))["The clusters differ in survival"]


def test_follow_up_is_not_called_unequal_where_few_are_censored(marked_up, tmp_path):
    labels = pd.Series(np.repeat([1, 2], 30))
    times = [*range(1, 31), *range(4, 124, 4)]
    survival = pd.DataFrame({"time": times, "event": [1] * 29 + [0] + [1, 0] * 15})
    medians = median_times(survival, labels)
    assert medians["follow_up"][1] > 2 * medians["follow_up"][0]
    tables = {"curves": kaplan_meier(survival, labels), "medians": medians}
    tables = {f"evaluation/survival_{name}.tsv": own.assign(method="weave") for name, own in tables.items()}
    assert "unequal" not in said(with_tables(marked_up, tmp_path, tables))["The clusters differ in survival"]


def test_end_points_that_were_left_out_are_named(marked_up, tmp_path):
    labels = pd.Series([1, 2] * 10)
    clinical = pd.DataFrame({"OS_MONTHS": labels * 30.0, "age": range(20), "site": "Lund"})
    tests = clinical_tests(clinical, labels).assign(method="weave")
    found = said(with_tables(marked_up, tmp_path, {"evaluation/clinical.tsv": tests}))
    text = found["No clinical variable differs between the clusters"]
    assert "Of 1 variable," in text
    assert "left out (“OS_MONTHS”): an ordinary test ignores censoring" in text


def test_clusters_that_are_nearly_a_class_are_named():
    clusters = pd.Series([1] * 20 + [2] * 10 + [3] * 10)
    classes = pd.Series(["A"] * 10 + ["B"] * 10 + ["Basal"] * 10 + ["C"] * 9 + ["A"])
    (sentence,) = answer_relations._close_matches(clusters, classes)
    assert sentence.startswith("Cluster 2 is exactly “Basal” and")
    assert "cluster 3 is nearly “C” (9 of that class's 9, and 1 other)" in sentence
    assert "cluster 1" not in sentence
