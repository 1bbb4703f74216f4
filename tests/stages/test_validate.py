"""A cohort under ``validate``, from its files to the report's sentences."""

import numpy as np
import pandas as pd
import pytest

from cohorts import cohort
from omicweave.errors import InputError
from omicweave.io.results import read_table
from omicweave.report import answer_validation
from omicweave.report.figures import validation
from omicweave.report.results import Results
from studies import analyse, prepare


def write_study(folder):
    """A study, and a cohort in two batches with genes in rows, no third class and survival reversed."""
    views, classes = cohort(sizes=(50, 50, 40), names=("rna",), features=60)
    rng, old = np.random.default_rng(0), np.arange(len(classes)) < 60
    new = ~old & (classes < 2)
    clinical = pd.DataFrame({"age": rng.normal(60, 9, len(old)), "site": rng.choice(["x", "y"], len(old))})
    clinical = clinical.set_axis(classes.index).assign(grade=classes.map("G{}".format), event=1)
    clinical["time"] = rng.exponential(6.0 ** classes.where(old, 1 - classes))
    array = views["rna"] / 2 + np.outer(clinical["site"] == "x", rng.normal(0, 3, 60))
    files = {
        "rna": views["rna"][old],
        "clinical": clinical[old],
        "array": array[new].add_suffix("|ID").rename(columns=str.upper).T,
        "other": clinical[new].drop(columns="grade").rename(columns=str.upper),
        "classes": clinical.loc[new, ["grade"]],
    }
    for name, table in files.items():
        table.to_csv(folder / f"{name}.csv", index_label="id")
    path = {name: str(folder / f"{name}.csv") for name in files}
    second = {"views": {"rna": path["array"]}, "remove": ["SITE"], "labels": path["classes"]}
    return {
        "views": {"rna": {"path": path["rna"], "entities": "rows"}},
        **dict.fromkeys(["clinical", "survival"], path["clinical"]),
        "adjust": ["age", "grade"],
        "clusters": 3,
        "stability": 0,
        "validate": {
            "second": second | dict.fromkeys(["clinical", "survival"], path["other"]),
            "same": {"views": {"rna": path["rna"]}},
        },
    }


def test_cohorts_are_assigned_tested_and_reported(tmp_path):
    results = Results(tmp_path / "study", analyse(tmp_path / "study", write_study(tmp_path)))
    own = tmp_path / "study" / "validation" / "second"
    assert read_table(own / "ari.tsv")["ari"].tolist() == [1]
    assert read_table(own / "cox.tsv")["variable"].dropna().tolist() == ["AGE"]
    assert len(read_table(own / "inputs.tsv")) == 3
    second, survival, unadjusted, _, same = answer_validation.findings(results)
    assert second.headline.startswith("Of the 3 clusters, only clusters ")
    assert survival.headline.endswith("the study's order is reversed")
    assert unadjusted.headline.endswith("nothing is adjusted for “grade”")
    assert read_table(own / "dropped.tsv").query("what == 'covariate'")["item"].tolist() == ["grade"]
    assert same.headline == "All 3 clusters reappear in “same”, but this is no independent validation"
    assert (second.caution, survival.caution, same.caution) == (True, True, True)
    assert "corrected for “SITE”" in next(answer_validation.methods_sentences(results))
    assert {table.section for table in answer_validation.tables(results)} == {"validation", "record"}
    assert "“second”" in next(validation.figures(results)).draw()[1]


def test_a_cohort_is_told_from_the_study_s_side_and_a_negated_one_is_not_judged(tmp_path):
    study, rng = write_study(tmp_path), np.random.default_rng(0)
    rna, clinical = (pd.read_csv(tmp_path / f"{name}.csv", index_col=0) for name in ("rna", "clinical"))
    clinical["time"] = rng.exponential(size=len(clinical))
    clinical.to_csv(tmp_path / "clinical.csv")
    # Alone, this cohort would take another reference: the largest cluster has two events.
    rare = clinical.index[clinical["grade"] == clinical["grade"].mode()[0]][2:]
    clinical.assign(
        event=1 - clinical.index.isin(rare), time=clinical["time"].mask(clinical.index.isin(rare), 1e-3)
    ).add_prefix("n", axis=0).to_csv(tmp_path / "other.csv")
    for name, table in {"array": rna, "ct": 30 - rna}.items():
        table.add_prefix("n", axis=0).to_csv(tmp_path / f"{name}.csv")
    study["validate"] = {
        name: {"views": {"rna": str(tmp_path / f"{name}.csv")}, "survival": str(tmp_path / "other.csv")}
        for name in ("array", "ct")
    }
    results = Results(tmp_path / "study", analyse(tmp_path / "study", study))
    assert set(results.table("validation/array/cox.tsv")["reference"].dropna()) == {"cluster 1"}
    _, survival, unadjusted, negated = answer_validation.findings(results)
    assert survival.headline.endswith("is found; the study found none either")
    assert unadjusted.sentences[0] == "For “age” and “grade”, the cohort has no clinical table."
    assert (negated.headline, negated.caution) == (
        "“ct” could not be judged: its values seem to be reversed",
        True,
    )
    assert all(figure.draw() for figure in validation.figures(results) if figure.name == "validation_ct")
    assert list(answer_validation.tables(results))


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [("mrna", {}, "'mrna' is not a view"), ("rna", {"top_features": 5}, "View 'rna' has 'top_features'")],
)
def test_a_cohort_that_does_not_fit_is_refused_before_fusing(tmp_path, name, options, message):
    views = {name: {"path": str(tmp_path / "array.csv"), **options}}
    with pytest.raises(InputError, match=f"Under validate, second: {message}"):
        prepare(tmp_path / "study", write_study(tmp_path) | {"validate": {"second": {"views": views}}})
