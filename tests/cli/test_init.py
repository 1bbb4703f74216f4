"""Drafted configs are valid, and can be prepared as they stand."""

import re
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import pytest
import yaml

from omicweave.cli import main
from omicweave.cli.init import draft_config
from omicweave.errors import InputError
from omicweave.io.archive import load_views
from omicweave.io.results import read_table
from omicweave.workflow.config import load_studies
from studies import analyse, prepare

CONFIG = Path(__file__).resolve().parents[2] / "config"
PATIENTS = [f"TCGA-AA-{number:04}" for number in range(12)]


def settings(*paths):
    return load_studies(yaml.safe_load(draft_config(paths, "2024").text) | {"seed": 0}, CONFIG).settings[
        "2024"
    ]


def said(draft):
    return " ".join(draft.messages)


def file_of(setting):
    return setting["path"] if isinstance(setting, dict) else setting


def numbers(ids=PATIENTS, features=30):
    values = np.random.default_rng(0).normal(size=(len(ids), features))
    return pd.DataFrame(values, ids, [f"f{number}" for number in range(features)])


def test_a_folder_of_mixed_files(tmp_path):
    counts = np.exp(4 + numbers([f"{id_}-01A" for id_ in PATIENTS]) / 3 + np.arange(30) / 6).round()
    counts.T.to_csv(tmp_path / "rna.tsv.gz", sep="\t")
    numbers().to_csv(tmp_path / "metabolomics.csv")
    pd.DataFrame({"kind": list("AB") * 6}, PATIENTS).to_csv(tmp_path / "pam.csv")
    pd.DataFrame({"OS.time": range(12), "OS": [0, 1] * 6}, PATIENTS).to_csv(tmp_path / "follow.csv")
    pd.DataFrame({"age": range(50, 62), "sex": list("FM") * 6}, PATIENTS).to_csv(tmp_path / "people.csv")
    pd.DataFrame({"from": PATIENTS[1:], "to": PATIENTS[:-1], "score": 2}).to_csv(
        tmp_path / "net.csv", index=False
    )
    (tmp_path / "README.txt").write_text("About, this\nfolder, here\n")
    (tmp_path / "plot.png").write_bytes(b"\x89PNG")
    study = settings(tmp_path)
    assert {name: {**view, "path": None} for name, view in study["views"].items()} == {
        "metabolomics": {"path": None, "kind": "table", "entities": "rows"},
        "net": {"path": None, "kind": "network", "weights": "strength"},
        "rna": {"path": None, "kind": "table", "entities": "columns", "assay": "counts"},
    }
    assert [Path(file_of(study[role])).stem for role in ("labels", "survival", "clinical")] == [
        "pam",
        "follow",
        "people",
    ]
    prepare(tmp_path / "results", study)
    assert list(read_table(tmp_path / "results" / "membership.tsv")["id"]) == PATIENTS


def test_any_file_name_stays_text(tmp_path):
    names = ["yes", "007", "a: b #c", 'q"\\$(x) [1]*', "two\nlines\u2028", "日本語"]
    for name in names:
        numbers().to_csv(tmp_path / f"{name}.csv")
    views = settings(*(tmp_path / f"{name}.csv" for name in names))["views"]
    assert {name: view["path"] for name, view in views.items()} == {
        name: f"{tmp_path / name}.csv" for name in names
    }


def test_sheets_cells_and_faults(tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        numbers().to_excel(book, sheet_name="rna")
        numbers().to_excel(book, sheet_name="protein")
    cells = anndata.AnnData(numbers(), obs=pd.DataFrame({"type": list("BT") * 6}, PATIENTS))
    cells.write_h5ad(tmp_path / "rna.h5ad")
    (tmp_path / "unclear.tsv").write_text("id\ta\nx\t1.234\ny\t987\n")
    text, views = draft_config([tmp_path], "s").text, settings(tmp_path)["views"]
    assert {name: view.get("sheet") for name, view in views.items()} == {
        "rna": "rna",
        "protein": "protein",
        "rna-2": None,
    }
    assert 'split_by: "type"' in text
    assert "# TO DO:" in text
    assert '# "unclear":' in text


def test_labels_alone_are_no_study(tmp_path):
    pd.DataFrame({"kind": list("AB") * 6}, PATIENTS).to_csv(tmp_path / "labels.csv")
    with pytest.raises(InputError, match="None of the files holds a view"):
        draft_config([tmp_path], "s")


def test_real_cohort(shared):
    study = settings(shared / "data" / "mini_acc")
    assays = {name: view.get("assay") for name, view in study["views"].items()}
    assert assays == {"cnv": "copy_number", "mirna": "counts", "mrna": "expression", "partial_protein": None}
    assert {"labels", "survival"} <= study.keys()


@pytest.mark.parametrize(
    ("name", "columns", "role"),
    [
        ("x", {"PFS_MONTHS": range(12), "PFS_STATUS": [0, 1] * 6}, "survival"),
        ("x", {"arm": [1, 2] * 6}, "labels"),
        ("outcome", {"response": [1, 2] * 6}, "labels"),
        ("x", {"t": range(12), "e": [0, 1] * 6}, "clinical"),
        ("x", {"days_to_death": range(12)}, "clinical"),
        ("response", {"shrinkage": np.arange(12) / 7}, "clinical"),
    ],
)
def test_outcomes_are_never_views(tmp_path, name, columns, role):
    pd.DataFrame(columns, PATIENTS).to_csv(path := tmp_path / f"{name}.csv")
    numbers(features=2).to_csv(tmp_path / "panel.csv")
    study = settings(tmp_path)
    assert (list(study["views"]), file_of(study[role])) == (["panel"], str(path))
    prepare(tmp_path / "results", study)


def test_overall_survival_comes_first_and_an_outcome_in_a_view_is_excluded(tmp_path):
    for name, kind in (("a", "PFS"), ("b", "OS")):
        pd.DataFrame({f"{kind}.time": range(12), kind: [0, 1] * 6}, PATIENTS).to_csv(tmp_path / f"{name}.csv")
    numbers().assign(EFS=1.5, response=[1, 2] * 6).to_csv(tmp_path / "rna.csv")
    (tmp_path / "net.sif").write_text("\n".join(f"{PATIENTS[0]} pp {other}" for other in PATIENTS[1:]))
    study = settings(tmp_path)
    assert (Path(study["survival"]["path"]).stem, study["views"]["net"]["kind"]) == ("b", "network")
    assert study["views"]["rna"]["exclude_features"] == ["response"]


def test_an_assay_with_bounds_waits_for_a_correction(tmp_path):
    numbers(features=3).assign(f0=["<0.1"] * 11 + [5]).to_csv(tmp_path / "assay.csv")
    numbers().to_csv(tmp_path / "rna.csv")
    study = settings(tmp_path)
    assert list(study["views"]) == ["rna"]
    assert "limit of detection" in said(draft_config([tmp_path], "s")).partition("TO DO")[2]
    assert study["compare"]["routes"] == ["mfa"]
    prepare(tmp_path / "results", study)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("TF,target,importance\na,b,2\nb,c,4\n", {"weights": "strength", "directed": True}),
        ("a b 0 M0039 0.2\nb c 0 M0039 0.4\n", {"weights": "strength", "directed": False}),
        ("source,target,distance\na,b,2\nb,c,4\n", {"weights": "length"}),
        ("source,target,weight\na,b,2\nb,c,2\n", {}),
        ("layer,source,target,length,strength\nx,a,b,2,\nx,b,c,3,\ny,a,b,,2\ny,b,c,,3\n", {}),
    ],
)
def test_what_a_network_tells_is_written_down(tmp_path, text, options):
    (tmp_path / "net.txt").write_text(text)
    study = settings(tmp_path)
    study["views"]["net"].pop("format", None)
    assert study["views"]["net"] == {"path": str(tmp_path / "net.txt"), "kind": "network", **options}
    prepare(tmp_path / "results", study)


@pytest.mark.parametrize(
    ("text", "option"),
    [
        ("source,target,weight\na,b,2\nb,c,4\n", "weights:"),
        ("a\tb\t2\nb\tc\t4\n", "weights:"),
        ("source,target,layer\na,b,x\nb,a,y\nb,c,x\nc,b,y\n", "directed:"),
        (",a,b,c\na,0,1,2\nb,1,0,3\nc,2,3,0\n", "kind:"),
    ],
)
def test_what_it_leaves_open_is_to_do(tmp_path, text, option):
    (tmp_path / "net.txt").write_text(text)
    draft = draft_config([tmp_path], "s")
    assert option in said(draft).partition("TO DO")[2]
    assert not draft.runs
    assert list(settings(tmp_path)["views"]["net"]) == ["path"]
    assert "routes: []" not in draft.text


def test_the_terminal_says_what_was_taken_left_out_and_asked(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    numbers().to_csv("rna.csv")
    Path("edges.tsv").write_text("source\ttarget\tweight\na\tb\t2\nb\tc\t4\n")
    Path("thoughts.txt").write_text("only\none\ncolumn\n")
    main(["init", "."])
    words = " ".join(capsys.readouterr().out.split())
    assert "View rna: 12 samples x 30 features" in words
    assert "Left out thoughts.txt: line 1: 'only' is a single column" in words
    assert "TO DO: edges.tsv does not say" in words
    with pytest.raises(SystemExit, match=r"Wrote other.yaml, but no view can run"):
        main(["init", "edges.tsv", "-o", "other.yaml"])
    with pytest.raises(SystemExit, match=r"(?s)None of the files holds a view.*single"):
        main(["init", "thoughts.txt", "-o", "third.yaml"])


def test_annotations_that_would_stop_the_run_are_questions(tmp_path):
    numbers().to_csv(tmp_path / "rna.csv")
    ends = {"OS.time": range(12), "OS_MONTHS": range(12, 0, -1), "OS": [0, 1] * 6}
    pd.DataFrame(ends, PATIENTS).to_csv(tmp_path / "survival.csv")
    pd.DataFrame({"kind": list("AB") * 6}, [f"s{n}" for n in range(12)]).to_csv(tmp_path / "labels.csv")
    study, words = settings(tmp_path), said(draft_config([tmp_path], "s"))
    assert not {"survival", "labels"} & study.keys()
    assert "several end points" in words
    assert "shares only 0 of its 12 IDs" in words
    prepare(tmp_path / "results", study)


@pytest.mark.parametrize("first", ["OS", "PFI"])
def test_every_recorded_end_point_is_listed(tmp_path, first):
    numbers().to_csv(tmp_path / "rna.csv")
    ends = {"DSS": [1, 0] * 6, "DFI": [0] * 12, first: [0, 1] * 6}
    pd.DataFrame(ends | {f"{name}.time": range(12) for name in ends}, PATIENTS).to_csv(tmp_path / "ends.csv")
    study = settings(tmp_path)
    assert [(own["time"], own["event"]) for own in study["survival"]] == [
        (f"{first}.time", first),
        ("DSS.time", "DSS"),
    ]
    prepare(tmp_path / "results", study)


def test_gene_sets_are_taken_if_they_name_a_views_features(tmp_path):
    numbers().to_csv(tmp_path / "rna.csv")
    for name, start in (("ours", "f"), ("mouse", "Gene")):
        (tmp_path / f"{name}.gmt").write_text("\t".join(["set", "", *(f"{start}{n}" for n in range(8))]))
    study = settings(tmp_path)
    assert (list(study["views"]), study["gene_sets"]) == (["rna"], [str(tmp_path / "ours.gmt")])
    assert "mouse.gmt: No gene set has" in said(draft_config([tmp_path], "s"))


def test_a_column_of_classes_becomes_the_labels_and_decides_no_assay(tmp_path):
    table = numbers().rank().T.assign(Entrez_Gene_Id=np.arange(30) * 1000) / 13
    table.to_csv(tmp_path / "betas.csv")
    numbers(features=35).assign(subtype=list("AB") * 6).to_csv(tmp_path / "panel.csv")
    study = settings(tmp_path)
    assert (study["views"]["betas"]["entities"], study["views"]["betas"]["assay"]) == (
        "columns",
        "methylation",
    )
    assert study["labels"] == {"path": str(tmp_path / "panel.csv"), "variables": ["subtype"]}
    prepare(tmp_path / "results", study)
    assert list(read_table(tmp_path / "results" / "views.tsv")["features"]) == [30, 35]


def test_samples_that_are_named_second_are_found_and_joined_to_their_patients(tmp_path):
    samples, people = [f"s{number}" for number in range(12)], [f"p{number // 2}" for number in range(12)]
    numbers(samples).to_csv(tmp_path / "rna.csv")
    sheet = pd.DataFrame({"patient": people, "sample": samples, "site": list("AB") * 6})
    sheet.to_csv(tmp_path / "metadata.csv", index=False)
    pd.DataFrame({"time": range(6), "event": [0, 1] * 3}, people[::2]).to_csv(tmp_path / "survival.csv")
    prepare(tmp_path / "results", settings(tmp_path))
    assert list(read_table(tmp_path / "results" / "prepared" / "survival.tsv")["id"]) == samples[::2]
    assert list(load_views(tmp_path / "results" / "prepared" / "clinical.npz")["clinical"].index) == samples


def test_a_geo_series_without_values_describes_the_samples_of_another_table(tmp_path):
    numbers(ids := [f"GSM{number}" for number in range(12)]).to_csv(tmp_path / "counts.csv")
    rows = [["!Series_title", "x"], ["!Sample_characteristics_ch1", *["sex: f", "sex: m"] * 6]]
    rows += [["!series_matrix_table_begin"], ["ID_REF", *ids], ["!series_matrix_table_end"]]
    (tmp_path / "GSE1_series_matrix.txt").write_text("\n".join(map("\t".join, rows)))
    study = settings(tmp_path)
    assert (list(study["views"]), study["labels"]["format"]) == (["counts"], "geo")
    assert "holds no values" in said(draft_config([tmp_path], "s")).partition("Left out")[2]


def test_like_files_become_a_glob(tmp_path):
    for number, id_ in enumerate(PATIENTS):
        for path, text in {
            f"gene [trees]/g{number}.treefile": f"((a:1,b:{number + 1}):1,(c:1,d:1):1);",
            f"gene [trees]/g{number}.log": "the program's log",
            f"counts/{id_}/quant.sf": "Name\tLength\tEffectiveLength\tTPM\tNumReads\n"
            + "".join(f"t{gene}\t9\t8\t1.5\t{50 + gene * number}\n" for gene in range(30)),
        }.items():
            (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / path).write_text(text)
    trees = settings(tmp_path / "gene [trees]")
    assert [Path(view["path"]).name for view in trees["views"].values()] == ["*.treefile"]
    assert (trees["methods"], trees["compare"]["routes"]) == ([], ["mfa"])
    counts = settings(tmp_path / "counts")
    assert counts["views"]["counts"]["path"] == str(tmp_path / "counts" / "*" / "quant.sf")
    for name, study, sizes in (("t", trees, [4] * 12), ("c", counts, [12])):
        prepare(tmp_path / name, study)
        assert list(read_table(tmp_path / name / "views.tsv")["entities"]) == sizes


def test_so_do_trees_without_a_suffix_and_edge_lists_with_only_the_settings_that_they_share(tmp_path):
    for number, weight in enumerate(["score", "score", "score", "distance"]):
        (tmp_path / f"RAxML_bestTree.g{number}").write_text(f"((a:1,b:{number + 1}):1,(c:1,d:1):1);")
        (tmp_path / f"net{number}.csv").write_text(
            f"source,target,{weight}\na,b,2\nb,c,3\nc,d,{number + 1}\n"
        )
    views = [view | {"path": Path(view["path"]).name} for view in settings(tmp_path)["views"].values()]
    assert sorted(views, key=str) == [
        {"path": "*.csv", "kind": "network"},
        {"path": "RAxML_bestTree.g*", "kind": "tree"},
    ]


def test_networks_alone_are_compared(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.sif").write_text(f"x pp y\ny pp z\nz pp {name}\n")
    assert settings(tmp_path)["methods"] == []


def test_a_subfolder_is_used_only_for_want_of_views(tmp_path):
    (tmp_path / "old").mkdir()
    numbers().to_csv(tmp_path / "old" / "first.csv")
    assert list(settings(tmp_path)["views"]) == ["first"]
    numbers(features=5).to_csv(tmp_path / "second.csv")
    clinical = (CONFIG.parent / "tests/reference/files/gdc_clinical_tsv/clinical.tsv").read_text()
    (tmp_path / "old" / "clinical.tsv").write_text(clinical.replace("-ZZ-", "-AA-"))
    study = settings(tmp_path)
    assert (list(study["views"]), study["clinical"]["format"]) == (["second"], "gdc")


def test_the_hint_to_split_gives_a_study_that_compares(tmp_path):
    ids = [f"cell{number}" for number in range(30)]
    cells = anndata.AnnData(numbers(ids), obs=pd.DataFrame({"type": list("BTN") * 10}, ids))
    cells.write_h5ad(tmp_path / "cells.h5ad")
    above, heading, hint = draft_config([tmp_path], "s").text.partition('  # "s_groups"')
    config = yaml.safe_load(above + re.sub("(?m)^  # ", "  ", heading + hint))
    analyse(tmp_path / "s_groups", config["studies"]["s_groups"] | {"stability": 0})
    assert set(read_table(tmp_path / "s_groups" / "view_groups.tsv")["view"]) == set("BTN")
    assert "compare" not in config["studies"]["s"]
