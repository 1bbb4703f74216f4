"""What happens unasked to raw counts and to nearly empty samples."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import omicweave as ow
from omicweave.io.archive import load_views
from omicweave.io.guess.counts import are_counts
from omicweave.io.results import read_table
from omicweave.preprocess.defaults import Inputs
from studies import analyse

CLASSES = np.arange(90) % 3
IDS = [f"s{number}" for number in range(90)]


def counts_of(random, level=4.0, depth=0.7):
    """Three classes, under depths that differ far more than they do."""
    means = random.normal(level, 1.5, 200) + random.normal(0, 0.3, (3, 200))[CLASSES]
    logs = means + random.normal(0, 0.3, means.shape) + random.normal(0, depth, (90, 1))
    return pd.DataFrame(random.poisson(np.exp(logs)), IDS).add_prefix("g").astype(float)


@pytest.fixture
def counts():
    return counts_of(np.random.default_rng(0))


def finds_classes(labels):
    table = pd.crosstab(labels, pd.Series(CLASSES, IDS)[labels.index])
    return table.shape == (3, 3) and np.count_nonzero(table) == 3


def shared_out(random, counts):
    """As RSEM writes them."""
    return (counts + random.random(counts.shape) * (random.random(counts.shape) < 0.4)).round(2)


COUNTS = {
    "bulk": counts_of,
    "cells": lambda random: counts_of(random, level=-2),
    "of one depth": lambda random: counts_of(random, depth=0),
    "of one mean": lambda random: random.poisson(random.choice([200, 900], (90, 1)), (90, 50)),
    "with gaps": lambda random: counts_of(random).mask(random.random((90, 200)) < 0.2),
    "fractional": lambda random: shared_out(random, counts_of(random)),
    "six samples": lambda random: counts_of(random)[:6],
}
OTHERS = {
    "mutations": lambda random: random.random((90, 200)) < 0.1,
    "copy-number calls": lambda random: random.integers(-2, 3, (90, 200)),
    "genotypes": lambda random: random.binomial(2, 0.3, (90, 200)),
    "scores": lambda random: random.binomial(60, random.random(40), (90, 40)),
    "pixels": lambda random: random.normal(0, 150, (90, 200)).clip(0, 255).round(),
    "clinical": lambda random: random.normal([60, 120, 250], [12, 20, 70], (90, 3)).round(),
    "measurements": lambda random: random.normal(random.uniform(300, 900, 50), 60, (90, 50)).round(),
    "logged": lambda random: np.log2(counts_of(random) + 1).round(),
    "per million": lambda random: counts_of(random).apply(lambda row: 1e6 * row / row.sum(), axis=1).round(2),
}


@pytest.mark.parametrize("kind", COUNTS | OTHERS)
def test_only_counts_are_taken_for_counts(kind):
    for seed in range(3):
        values = np.asarray((COUNTS | OTHERS)[kind](np.random.default_rng(seed)), dtype=float)
        assert are_counts(values) == (kind in COUNTS)


@pytest.mark.parametrize("method", ["weave", "snf", "mfa"])
def test_counts_are_clustered_by_class_and_the_saved_fit_takes_counts(counts, method, tmp_path):
    fusion = ow.fuse({"rna": counts[:75]}, method, clusters=3)
    assert finds_classes(fusion.labels)
    assert any("raw counts" in note and "'rna'" in note for note in fusion.notes)
    fusion.save(tmp_path / "fit.npz")
    for fit in (fusion, ow.load_fit(tmp_path / "fit.npz")):
        assert finds_classes(pd.concat([fusion.labels, fit.predict({"rna": 7 * counts[75:]})["cluster"]]))
    with pytest.raises(ow.InputError, match="Give their raw values"):
        fusion.predict({"rna": ow.prepare(counts[75:])})


def test_a_prepared_table_is_never_normalised_again(counts):
    normalised, raw = ow.prepare(counts), ow.prepare(counts, transform="none")
    assert_frame_equal(normalised, ow.prepare(counts, transform="log_normalized"))
    assert "raw counts" in normalised.attrs["omicweave_notes"][0]
    assert_frame_equal(ow.prepare(raw), counts)
    assert_frame_equal(
        ow.fuse({"rna": raw[:60]}, clusters=3).origin.views["rna"], counts[:60], check_names=False
    )
    comparison = ow.compare({"counts": counts, "normalised": normalised, "raw": raw})
    assert comparison.rv.loc["counts", "normalised"] == pytest.approx(1)
    assert comparison.rv.loc["counts", "raw"] < 0.5
    assert "raw counts" in comparison.notes[-1]
    assert np.ptp(comparison.supplementary({"a": counts, "b": normalised}).to_numpy(), axis=0).max() < 1e-9


def nearly_empty_views(counts):
    """The first sample is nearly empty in both views, and the second and third in one each."""
    random = np.random.default_rng(1)
    protein = np.log(counts_of(random, depth=0) + 1).mask(random.random(counts.shape) < 0.4)
    protein.iloc[[0, 1], 6:] = np.nan
    counts.iloc[[0, 2]] = random.binomial(counts.iloc[[0, 2]].astype(int), 0.002)
    return {"protein": protein, "rna": counts}


def test_nearly_empty_samples_are_absent_from_a_fusion_and_from_its_predictions(counts):
    fusion = ow.fuse(views := nearly_empty_views(counts), clusters=3)
    assert fusion.labels.index.tolist() == IDS[1:]
    assert "Nearly empty samples (2) count as absent from view 'rna': 's0', 's2'." in fusion.notes
    with pytest.warns(UserWarning, match="Nearly empty"):
        assigned = fusion.predict(views)
    assert assigned["views"][:3].to_dict() == {"s1": 1, "s2": 1, "s3": 2}
    with pytest.warns(UserWarning, match="Nearly empty"):
        alone = fusion.predict({name: view.loc[["s2"]] for name, view in views.items()})
    assert alone.loc["s2", ["cluster", "views"]].tolist() == assigned.loc["s2", ["cluster", "views"]].tolist()
    assert "Nearly empty in view 'rna'" in alone.loc["s2", "warning"]


def test_data_that_are_sparse_throughout_lose_no_sample():
    random = np.random.default_rng(0)
    cells = counts_of(random, level=-1, depth=1)
    patchy = pd.DataFrame(random.normal(size=(90, 400))).mask(random.random((90, 400)) < 0.9)
    assert len(ow.prepare(cells)) == len(ow.prepare(patchy)) == 90


def test_a_study_does_the_same_and_records_it(counts, tmp_path):
    views = nearly_empty_views(counts) | {"raw": counts[3:]}
    entries = {name: {"path": str(tmp_path / f"{name}.tsv"), "entities": "rows"} for name in views}
    entries["raw"]["transform"] = "none"
    for name, view in views.items():
        view.to_csv(entries[name]["path"], sep="\t")
    analyse(tmp_path / "own", {"views": entries, "methods": ["snf"], "clusters": 3, "stability": 0})
    analysed = load_views(tmp_path / "own" / "prepared" / "views.npz")
    assert_frame_equal(analysed["rna"], ow.prepare(counts), check_names=False)
    assert_frame_equal(ow.prepare(analysed["raw"]), counts[3:], check_names=False)
    dropped = read_table(tmp_path / "own" / "dropped.tsv").groupby("action")
    assert dropped.get_group("applied")[["view", "item"]].to_numpy().tolist() == [["rna", "log_normalized"]]
    assert dropped.get_group("counted as absent")["item"].tolist() == ["s0", "s1", "s0", "s2"]


def test_unlogged_abundances_are_logged_unless_a_transform_is_stated():
    random = np.random.default_rng(0)
    tpm = pd.DataFrame(random.lognormal(random.normal(2, 2, 300), 0.7, (40, 300)))
    inputs = Inputs.of({"rna": tpm})
    assert np.allclose(inputs.views["rna"].to_numpy().max(), np.log2(tpm.to_numpy().max() + 1))
    assert "unlogged abundances" in inputs.notes[0]
    in_own_units = pd.DataFrame(random.normal(10, 2, tpm.shape).clip(0)) * tpm.mean()
    for table in (np.log2(tpm + 1), tpm.iloc[:, :30], in_own_units, ow.prepare(tpm, transform="none")):
        assert not Inputs.of({"rna": table}).notes
