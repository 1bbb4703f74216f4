"""From a study's files to what the report says of its end points."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from omicweave.errors import InputError
from omicweave.io.annotations import read_annotations
from omicweave.io.results import write_table
from omicweave.io.survival import title_of, unit_of
from omicweave.ledger import Ledger
from omicweave.plot.style import house_style
from omicweave.report import answer_outcomes, answer_survival
from omicweave.report.end_points import outcomes
from omicweave.report.figures import outcomes as figures
from omicweave.report.results import Results
from omicweave.stages.annotations import load_end_points, write_annotations
from omicweave.stages.outcomes import analyse_survival, tabulate_clinical
from omicweave.stages.remove_batches import read_factors

FOLDER = "validation/second"
IDS = pd.Index([f"p{number}" for number in range(200)], name="id")
CLUSTERS = pd.Series(np.arange(200) % 2 + 1, IDS)


def patients():
    """Death follows the stage alone, which mostly follows the cluster. Relapse follows the cluster."""
    rng = np.random.default_rng(0)
    late = rng.random(200) < np.where(CLUSTERS == 2, 0.85, 0.15)
    columns = {
        "Stage": np.where(late, "<b>$late$", "early"),
        "kind": CLUSTERS.map("type {}".format),
        "rare": np.where(np.arange(200) < 90, rng.random(200), np.nan),
        "rarer": [1, 5, 2, 3, 6, 4, *[np.nan] * 194],
        "OS_MONTHS": rng.exponential(np.where(late, 10, 60)),
        "seen": rng.exponential(np.where(CLUSTERS == 2, 300, 900)),
        "crossing": rng.weibull(np.where(CLUSTERS == 2, 3, 1)),
        "OS_STATUS": 1,
        "back": (np.arange(200) % 50 != 3).astype(int),
    }
    return pd.DataFrame(columns, IDS)


def prepared(folder: Path, end_points, adjust=()):
    patients().to_csv(path := folder / "clinical.tsv", sep="\t")
    survival = [{"path": str(path), **own} for own in end_points]
    settings = {"match": "exact", "seed": 0, "clinical": str(path), "survival": survival, "adjust": adjust}
    write_annotations(read_annotations(settings, Ledger()), settings, IDS, folder / "prepared")
    return settings


def analysed(folder, end_points, adjust=()):
    settings, fusions = prepared(folder, end_points, adjust), {"weave": CLUSTERS}
    tables = analyse_survival(settings, folder / "prepared", fusions, {})
    for name, table in (tables | tabulate_clinical(settings, folder / "prepared", fusions)).items():
        write_table(table, folder / FOLDER / f"{name}.tsv")
    write_table(pd.DataFrame({"view": ["rna"], "kind": "table"}), folder / "views.tsv")
    return Results(folder, settings | {"methods": ["weave"], "noun": "patient", "validate": {"second": {}}})


OS, RELAPSE = {"time": "OS_MONTHS", "event": "OS_STATUS"}, {"time": "seen", "event": "back"}


def test_each_end_point_has_its_own_name_unit_verdict_and_figures(tmp_path):
    results = analysed(tmp_path, [OS, RELAPSE | {"name": "2020", "unit": "days"}], ["stage"])
    death, relapse, clinical = answer_outcomes.findings(results, FOLDER)
    assert death.headline.startswith("The clusters differ in overall survival, but not after adjustment for")
    assert relapse.headline == "The clusters differ in 2020, also after adjustment for “Stage”"
    assert death.caution
    assert "months (95% CI" in death.sentences[1]
    assert "days (95% CI" in relapse.sentences[1]
    assert "“seen”" in clinical.sentences[1]
    shown = {table.title: table for table in answer_outcomes.tables(results, FOLDER)}
    assert shown["Table 1: clinical variables by cluster"].rows[0][:4] == ["Patients", "200", "100", "100"]
    drawn = {figure.name: figure for figure in figures.figures(results, FOLDER)}
    for name, texts in {
        "survival_2": {"Time (days)"},
        "hazard_ratios": {"<b>$late$", "reference", shown["Hazard ratios: overall survival"].rows[1][-2]},
        "clinical_variables": {"type 2"},
    }.items():
        with house_style():
            assert texts <= {text.get_text() for ax in drawn[name].draw()[0].axes for text in ax.texts}


@pytest.mark.parametrize(
    ("end_point", "adjust", "headline", "sentence"),
    [
        (RELAPSE, ["rare"], "for “rare” in the 90 with complete data", "leaves out 110 patients"),
        (RELAPSE, ["rarer"], "but too few data are left to adjust for “rarer”", "on the other 6,"),
        (RELAPSE, ["kind"], "but cannot be told apart from “kind”", "determine the clusters"),
        (RELAPSE | {"time": "crossing"}, [], "the hazard ratios change over time", "not proportional"),
    ],
)
def test_the_headline_owns_up(tmp_path, end_point, adjust, headline, sentence):
    finding = next(answer_outcomes.findings(analysed(tmp_path, [end_point], adjust), FOLDER))
    assert finding.headline.endswith(headline)
    assert sentence in " ".join(finding.sentences)
    assert finding.caution


@pytest.mark.parametrize(
    ("end_points", "adjust", "message"),
    [
        ([OS], ["grade"], r"clinical\.tsv.* has no column 'grade'"),
        ([OS], ["os_status"], "'OS_STATUS', which is the time or the event"),
        ([OS, RELAPSE], ["back"], "'back', which is the time or the event"),
        ([OS, RELAPSE | {"name": "overall survival"}], [], "two end points are called"),
    ],
)
def test_faults_are_refused_at_alignment(tmp_path, end_points, adjust, message):
    with pytest.raises(InputError, match=message):
        prepared(tmp_path, end_points, adjust)


def test_table_one_counts_patients_once_and_those_without_a_row_as_missing(tmp_path):
    ids = pd.Index([f"TCGA-AA-{number // 2:04}-0{number % 2 + 1}" for number in range(24)], name="id")
    pd.DataFrame({"sex": ["F"] * 8 + ["M"] * 14}, ids[:22]).to_csv(path := tmp_path / "sex.csv")
    settings, ids = {"match": "exact", "seed": 0, "clinical": str(path)}, ids[:23]
    write_annotations(read_annotations(settings, Ledger()), settings, ids, tmp_path)
    table = tabulate_clinical(settings, tmp_path, {"weave": pd.Series(1, ids)})["table_1"]
    assert table["all"].tolist() == ["12", "4 (36%)", "7 (64%)", "1"]


def test_a_folder_without_names_has_one_end_point(tmp_path):
    prepared(tmp_path, [OS])
    (tmp_path / "prepared" / "end_points.tsv").unlink()
    assert [own[:2] for own in load_end_points(tmp_path / "prepared")] == [("survival", "")]


@pytest.mark.parametrize(
    ("times", "event", "name", "unit"),
    [
        (["PFI.time"], "PFI", "progression-free interval", ""),
        (["OS_MONTHS"], "DSS_STATUS", "disease-specific survival", "months"),
        (["days_to_death", "days_to_last_follow_up"], "vital_status", "overall survival", "days"),
        (["Disease Free (Months)"], "Disease Free Status", "disease-free survival", "months"),
        (["five_year_time"], "diagnosis", "survival", ""),
    ],
)
def test_columns_name_an_end_point_and_its_unit(times, event, name, unit):
    assert (title_of(times, event), unit_of(times)) == (name, unit)


def test_a_cluster_without_events_and_scarce_follow_up_are_told(tmp_path):
    seen = pd.DataFrame({"time": np.arange(200) % 17 + 1, "event": (CLUSTERS == 1) * 1}, IDS)
    seen.groupby(CLUSTERS).head(30).to_csv(path := tmp_path / "seen.tsv", sep="\t")
    results = analysed(tmp_path, [{"path": str(path)}])
    (tmp_path / FOLDER).rename(tmp_path / "evaluation")
    write_table(pd.DataFrame(columns=["item", "reason"]), tmp_path / "dropped.tsv")
    results.clusters = lambda _: CLUSTERS
    finding = answer_survival.finding(outcomes(results)[0], leads=False)
    assert finding.headline.startswith("The clusters differ in survival in the 60 with follow-up")
    assert "no event among the 30 patients of cluster 2" in finding.sentences[0]
    assert "lacks 140 of the 200 patients" in " ".join(finding.sentences)
    assert finding.caution


@pytest.mark.parametrize(
    ("name", "message"), [("plate", "no such column"), ("tube", "confounded"), ("age", "missing_values")]
)
def test_what_cannot_be_removed_is_refused_for_its_own_reason(tmp_path, name, message):
    clinical = pd.DataFrame({"tube": "t" + IDS, "age": [999, *np.linspace(30, 80, 199)]}, IDS)
    clinical.to_csv(path := tmp_path / "clinical.tsv", sep="\t")
    with pytest.raises(InputError, match=message):
        read_factors(str(path), [name], IDS, "exact")
