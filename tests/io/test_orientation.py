"""Which side of a table holds the entities."""

import numpy as np
import pandas as pd
import pytest

import omicweave as ow
from omicweave.io.read import orient_tables, read_views
from omicweave.ledger import Ledger

SAMPLES = [f"m{number}" for number in range(8)]
GENES = ["SLC2A1", "ZNF10", "KRT5", "COL1A1", "TP53"]


def table(features, samples=SAMPLES):
    return pd.DataFrame(
        np.random.default_rng(0).normal(size=(len(samples), len(features))), samples, features
    )


@pytest.fixture
def together(tmp_path):
    def read(tables, known_ids=(), ledger=None, **options):
        for name, frame in tables.items():
            frame.to_csv(tmp_path / f"{name}.csv")
        specs = {name: {"path": tmp_path / f"{name}.csv", **options.get(name, {})} for name in tables}
        sides = orient_tables(specs, known_ids)
        return [
            list(read_views(name, sides=sides, ledger=ledger, **specs[name])[name].index) for name in tables
        ]

    return read


@pytest.mark.parametrize("first", [False, True])
@pytest.mark.parametrize("second", [False, True])
def test_the_shared_side_is_the_entities(together, first, second):
    a, b, ledger = table(list("abc")), table(list("defg")), Ledger()
    assert together({"a": a.T if first else a, "b": b.T if second else b}, ledger=ledger) == [SAMPLES] * 2
    assert (ledger.to_frame()["action"] == "transposed").sum() == first + second


def test_labels_or_a_stated_view_decide_when_both_sides_match(together):
    tables = {"rna": table(GENES).T, "cnv": table(GENES).T}
    assert together(tables, known_ids=SAMPLES[:5]) == [SAMPLES] * 2
    assert together(tables, cnv={"entities": "columns"}) == [SAMPLES] * 2
    assert together(tables, cnv={"entities": "rows"}) == [GENES] * 2
    with pytest.raises(ow.InputError, match="Set entities: columns"):
        together(tables)


def test_shared_genes_do_not_hide_mismatched_samples(together):
    others = [f"x{number}" for number in range(8)]
    assert together({"a": table(GENES), "b": table(GENES, others)}) == [SAMPLES, others]


def test_barcodes_match_at_any_length_and_spelling(together):
    aliquots = [f"TCGA.AA.000{number}.01A.11R" for number in range(8)]
    patients = [f"TCGA-AA-000{number}" for number in range(8)]
    assert together({"a": table(list("abc"), aliquots).T}, known_ids=patients) == [aliquots]


def test_new_samples_are_turned_by_known_features(tmp_path):
    table(GENES).T.to_csv(tmp_path / "new.csv")
    assert list(read_views("rna", tmp_path / "new.csv", known_features=GENES)["rna"].index) == SAMPLES


def test_an_unreadable_entry_is_passed_over(tmp_path):
    table(["a", "b", "c"]).T.to_csv(tmp_path / "good.csv")
    (tmp_path / "empty.csv").touch()
    specs = {name: {"path": tmp_path / f"{name}.csv"} for name in ("absent", "empty", "good")}
    assert orient_tables(specs, SAMPLES) == {"good": "columns"}
