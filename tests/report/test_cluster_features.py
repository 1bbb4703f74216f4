"""What a study's report says, and draws, of each cluster's features."""

import numpy as np
import pandas as pd
import pytest

from drawing import faults, shown_texts
from omicweave.errors import InputError
from omicweave.plot.style import house_style
from omicweave.report import answer_features
from omicweave.report.figures import features
from omicweave.report.results import Results
from studies import analyse, prepare

LONG = "<b>$a$ " + "very long " * 20


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("features"), np.random.default_rng(0)
    ids, classes = (
        pd.Index([f"s{number}" for number in range(60)], name="id"),
        np.repeat([0, 1, 2], [24, 20, 16]),
    )
    mrna = random.normal(size=(60, 70)) + 3 * (classes[:, None] == np.arange(70) // 10)
    calls = random.random((60, 12)) < np.where(classes == 1, 0.6, 0.1)[:, None]
    tables = {
        "mrna": pd.DataFrame(mrna, ids).add_prefix("g"),
        "calls": pd.DataFrame(calls * 1, ids).add_prefix("g").assign(TP53=(classes == 0) * 1).iloc[4:],
        "clinical": pd.DataFrame(
            {"age": 40 + 9 * classes + mrna[:, -1], LONG: np.array([*"xyx"])[classes]}, ids
        ),
    }
    for name, table in tables.items():
        table.to_csv(folder / f"{name}.tsv", sep="\t")
    sets = {"first": range(10), LONG: range(10, 20), "noise": range(40, 55), "tiny": range(2)}
    lines = ("\t".join([name, "", *(f"G{gene}" for gene in genes)]) for name, genes in sets.items())
    (folder / "sets.gmt").write_text("\n".join(lines))
    views = {
        "mrna": {"path": str(folder / "mrna.tsv"), "entities": "rows", "top_features": 60},
        "calls": {"path": str(folder / "calls.tsv"), "entities": "rows", "assay": "mutations"},
    }
    files = {"clinical": str(folder / "clinical.tsv"), "gene_sets": str(folder / "sets.gmt")}
    return {"views": views, "clusters": 3, "stability": 0, "compare": {"routes": []}, **files}


@pytest.fixture(scope="module")
def described(study, tmp_path_factory):
    folder = tmp_path_factory.mktemp("results") / "own"
    return Results(folder, analyse(folder, study))


def test_each_cluster_gets_a_sentence_that_does_not_claim_too_much(described):
    finding, untested = answer_features.findings(described)
    assert untested.headline == "Of 4 gene sets, 1 was not tested"
    assert untested.sentences[0] == "With under 5 measured genes: “tiny”."
    first, second, _, burden, caveat = finding.sentences
    assert first.startswith("Cluster 1 has high first")
    assert "TP53 mutated in 100% (0% elsewhere)" in first
    assert second.startswith("Cluster 2 has high <b>")
    assert "more often in cluster 2" in burden
    assert "describe and do not confirm" in caveat
    assert "Only the features that preprocessing kept" in " ".join(
        answer_features.methods_sentences(described)
    )
    assert [table.title for table in answer_features.tables(described)] == [
        "Gene sets",
        "Gene sets that were not tested",
        "Mutations",
        "All features",
    ]


def test_the_figures_name_what_was_planted_and_no_text_collides(described):
    expected = {
        "markers": {"mrna", "calls", "z-score", "Mutated", "age"},
        "pathways": {"first"},
        "oncoprint": {"TP53", "36%"},
        "loadings": {"Axis 1", "mrna"},
    }
    for figure in features.figures(described):
        with house_style():
            drawn, _ = figure.draw()
            assert faults(drawn) == []
        assert expected.pop(figure.name) <= {text.get_text() for text in shown_texts(drawn)}
    assert not expected


def test_sets_that_fit_no_view_are_refused_before_the_fusion(study, tmp_path):
    (tmp_path / "entrez.gmt").write_text("set\t\t1\t2\t3\t4\t5")
    with pytest.raises(InputError, match=r"entrez\.gmt': No gene set .* such as '1'.*'mrna' has features"):
        prepare(tmp_path / "own", study | {"gene_sets": str(tmp_path / "entrez.gmt")})
