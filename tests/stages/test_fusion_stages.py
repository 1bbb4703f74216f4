import numpy as np
import pandas as pd
import pytest

import omicweave as ow
from cohorts import cohort
from omicweave.io.archive import save_groups, save_views
from omicweave.io.results import read_table, write_table
from omicweave.ledger import Ledger
from omicweave.preprocess.recipe import Recipe
from omicweave.stages.fuse import MOST_SINGLE_VIEWS, cluster_part, fuse_study, join_parts
from omicweave.views.align import align, membership
from omicweave.views.kinds import as_view
from studies import fuse_and_evaluate

SETTINGS = {"seed": 0, "clusters": None, "stability": 3, "methods": ["weave", "mfa"], "match": "exact"}


def run_stages(folder, views, settings, recipes=None, **annotations):
    views = align(views, ledger=Ledger())
    save_views(views, folder / "prepared" / "views.npz")
    save_groups(recipes or {}, folder / "prepared" / "recipes.npz")
    write_table(membership(views), folder / "membership.tsv")
    for name, frame in annotations.items():
        if name == "clinical":
            save_views({name: as_view(name, frame)}, folder / "prepared" / "clinical.npz")
        else:
            write_table(frame.rename_axis("id"), folder / "prepared" / f"{name}.tsv")
    fuse_and_evaluate(folder, settings | dict.fromkeys(annotations, "given"))


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """Raw counts and a partial view of 70 samples, and 20 more samples as genes x samples."""
    folder = tmp_path_factory.mktemp("study")
    views, classes = cohort(sizes=(30, 30, 30), effect=1.5)
    counts = (100 * 2 ** views["a"]).round()
    recipe, logged = Recipe.fit(counts[:70], name="a", transform="log_cpm", ledger=Ledger())
    (3 * counts[70:]).T.to_csv(folder / "new.csv")
    settings = SETTINGS | {"views": {"a": {}}, "predict": {"a": str(folder / "new.csv")}}
    rng = np.random.default_rng(0)
    run_stages(
        folder,
        {"a": logged, "b": views["b"][:60]},
        settings,
        {"a": recipe.to_arrays()},
        labels=classes[:65].to_frame("subtype"),
        survival=pd.DataFrame({"time": 10.0**classes * rng.exponential(size=90), "event": 1}),
        clinical=pd.DataFrame({"age": 30 * classes + rng.normal(size=90), "sex": rng.choice(["f", "m"], 90)}),
    )
    return folder, classes


def test_methods_stand_beside_the_single_views(study):
    folder, _ = study
    methods, scores = (read_table(folder / name, index="method") for name in ("methods.tsv", "ari.tsv"))
    assert methods["entities"].to_dict() == {"weave": 70, "mfa": 60, "view:a": 70, "view:b": 60}
    assert scores["entities"].tolist() == [65, 60, 65, 60]
    assert (scores[["ari", "nmi", "purity"]] == 1).all(axis=None)
    assert (methods[["agreement", "ari"]] == 1).all(axis=None)
    assert (methods["survival_p_value"] < 0.001).all()
    assert methods["verdict"].dropna().to_dict() == {"weave": "stable", "mfa": "stable"}


def test_entities_that_a_method_left_out_are_listed_and_blank(study):
    folder, classes = study
    clusters = read_table(folder / "clusters.tsv", index="id", text=True)
    left_out = read_table(folder / "fusion" / "mfa" / "left_out.tsv")["id"].tolist()
    assert left_out == clusters.index[clusters["mfa"].isna()].tolist() == classes.index[60:70].tolist()
    assert set(clusters["mfa"].dropna()) == {"1", "2", "3"}


def test_evidence_markers_and_clinical_tests_are_written(study):
    folder, _ = study
    assert read_table(folder / "fusion/weave/evidence.tsv").query("chosen")["clusters"].tolist() == [3]
    clinical = read_table(folder / "evaluation/clinical.tsv").query("adjusted_p_value < 0.01")
    assert clinical[["method", "variable"]].to_numpy().tolist() == [["weave", "age"], ["mfa", "age"]]
    assert read_table(folder / "evaluation/marker_values.tsv").shape[1] == 3 + 70


def test_new_counts_are_turned_and_preprocessed_as_the_old_were(study):
    folder, classes = study
    clusters = read_table(folder / "clusters.tsv", index="id")
    for method, own in read_table(folder / "predictions.tsv", index="id").groupby("method"):
        cluster_of_class = clusters[method].groupby(classes).first()
        assert own["cluster"].to_dict() == classes[70:].map(cluster_of_class).to_dict()
        assert own["warning"].isna().all()


def test_many_matrices_without_annotations_or_stability(tmp_path):
    tables, _ = cohort(sizes=(8, 8), names=[f"v{number}" for number in range(30)], features=5, effect=3)
    views = {name: ow.Kernel(view @ view.T) for name, view in tables.items()}
    run_stages(tmp_path, views, SETTINGS | {"methods": ["weave"], "stability": 0, "clusters": 2})
    methods = read_table(tmp_path / "methods.tsv")
    assert len(methods) == 1 + MOST_SINGLE_VIEWS
    assert methods[["ari", "stability", "survival_p_value"]].isna().all(axis=None)
    assert read_table(tmp_path / "ari.tsv").empty
    assert "24 of the 30 views" in read_table(tmp_path / "fusion/single_views/notes.tsv")["note"][0]


def test_a_clinical_variable_is_tested_by_its_values_whatever_its_name(tmp_path):
    views, classes = cohort(sizes=(15, 15, 15), effect=1.5)
    dose = classes + np.linspace(0, 0.5, len(classes))
    clinical = pd.DataFrame(
        {"dose": dose, "target": dose, "smoker": (classes == classes.iloc[0]).map({True: "1", False: "2"})}
    )
    run_stages(tmp_path, views, SETTINGS | {"methods": ["mfa"], "stability": 0}, clinical=clinical)
    tests = read_table(tmp_path / "evaluation/clinical.tsv", index="variable")
    assert tests["kind"].to_dict() == {"dose": "numeric", "target": "numeric", "smoker": "categorical"}
    assert tests.loc["target", "p_value"] == tests.loc["dose", "p_value"] < 0.01


def test_options_are_written_as_they_were_used(tmp_path):
    run_stages(tmp_path, cohort(sizes=(6, 6))[0], SETTINGS | {"methods": ["snf"], "stability": 0})
    options = read_table(tmp_path / "fusion/snf/options.tsv", index="option", text=True)["value"]
    assert options.to_dict() == {"neighbours": "6", "sigma": "0.5", "steps": "20", "scale": "True"}


def test_a_list_of_numbers_gives_a_column_a_verdict_and_a_matrix_for_each(tmp_path):
    views, _ = cohort(effect=1.5)
    run_stages(tmp_path, views, SETTINGS | {"methods": ["weave"], "clusters": [4, 3], "stability": 5})
    solutions = read_table((home := tmp_path / "fusion/weave") / "solutions.tsv")
    assert solutions.columns.tolist() == ["id", "3", "4"]
    assert solutions["3"].tolist() == read_table(home / "labels.tsv")["cluster"].tolist()
    assert read_table(home / "by_clusters.tsv")["verdict"].eq("stable").tolist() == [True, False]
    with np.load(home / "consensus.npz") as saved:
        assert saved["ids"].tolist() == solutions["id"].tolist()
        assert saved["3"].shape == saved["4"].shape == (60, 60)


def test_a_new_sample_that_is_nearly_empty_keeps_its_row_and_gets_no_cluster(tmp_path):
    views, _ = cohort(names="a")
    recipe, fitted = Recipe.fit(views["a"][:50], name="a", ledger=Ledger())
    new = views["a"][50:].copy()
    new.iloc[0, 2:] = np.nan
    new.to_csv(tmp_path / "new.csv")
    settings = {
        "methods": ["weave"],
        "stability": 0,
        "views": {"a": {}},
        "predict": {"a": str(tmp_path / "new.csv")},
    }
    run_stages(tmp_path, {"a": fitted}, SETTINGS | settings, {"a": recipe.to_arrays()})
    predicted = read_table(tmp_path / "predictions.tsv", index="id")
    assert predicted["cluster"].isna().tolist() == [True] + [False] * 9
    assert "Too little" in predicted["warning"]["s50"]


@pytest.mark.parametrize(("method", "clusters", "parts"), [("weave", [2, 3, 4], 2), ("mfa", 4, 5)])
def test_subsamples_that_are_split_over_jobs_give_the_same_files(tmp_path, method, clusters, parts):
    views, _ = cohort(effect=0.5)
    ids = {"s0": "NA", "s1": "=1", "s2": "007"}
    views = {"a": views["a"].rename(ids), "b": views["b"].rename(ids).iloc[:-4]}
    views = {name: pd.concat([view, view[:1].set_axis(["copy"])]) for name, view in views.items()}
    save_views(align(views, ledger=Ledger()), tmp_path / "views.npz")
    save_groups({}, tmp_path / "recipes.npz")
    settings = {"seed": 3, "clusters": clusters, "stability": 6}
    alone, whole, joined = (tmp_path / name for name in ("alone", "whole", "joined"))
    fuse_study(settings, method, tmp_path, alone)
    fuse_study(settings | {"stability": 0}, method, tmp_path, whole)
    files = {part: tmp_path / f"{part}.npz" for part in range(parts, 0, -1)}
    for part, file in files.items():
        cluster_part(settings, tmp_path, whole, part, parts, file)
    join_parts(settings, tmp_path, whole, files.values(), joined)

    def contents(folder):
        return {file.name: file.read_bytes() for file in folder.iterdir() if file.name != "seconds.json"}

    assert contents(joined) == contents(alone)
    assert read_table(joined / "by_clusters.tsv")["ari"].min() < 0.99
    assert read_table(joined / "labels.tsv")["stability"].notna().all()
