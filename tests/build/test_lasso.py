import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from omicweave.build import lasso as module
from omicweave.build.lasso import default_penalties, lasso_path
from omicweave.build.networks import network_from_table
from omicweave.errors import InputError
from omicweave.ledger import Ledger

pytestmark = pytest.mark.filterwarnings("error")


def chain(nodes, observations, seed=0):
    """Nodes in rows, each depending on the one before."""
    values = np.random.default_rng(seed).normal(size=(nodes, observations))
    for node in range(1, nodes):
        values[node] += 0.7 * values[node - 1]
    return pd.DataFrame(values).add_prefix("n", axis=0)


def build(table):
    ledger = Ledger()
    network, path = network_from_table(table, name="net", ledger=ledger)
    return (
        set(network.edges()[["source", "target"]].itertuples(index=False, name=None)),
        path,
        ledger.to_frame(),
    )


def links(nodes):
    return {(f"n{node}", f"n{node + 1}") for node in range(nodes - 1)}


def test_a_singular_matrix_reaches_the_optimum_of_huge(reference):
    counts = pd.read_csv(reference / "statistics" / "counts.tsv", sep="\t", index_col=0)
    expected = pd.read_csv(reference / "statistics" / "huge.tsv", sep="\t")
    correlation = np.corrcoef(np.log2(counts.loc[counts.mean(axis=1).nlargest(60).index] + 1))
    fits = list(lasso_path(correlation, expected["penalty"]))
    objectives = [fit.score - fit.penalty * np.abs(fit.precision).sum() for fit in fits]
    assert_allclose(objectives, expected["objective"], atol=1e-4)
    assert_allclose([fit.edges for fit in fits], expected["edges"], atol=2)


@pytest.mark.parametrize(("nodes", "observations"), [(2, 10), (12, 100), (30, 8), (70, 90)])
def test_fits_meet_the_conditions_for_an_optimum(nodes, observations):
    correlation = np.corrcoef(chain(nodes, observations))
    for fit in lasso_path(correlation, default_penalties(correlation)[::10]):
        gradient, used = np.linalg.inv(fit.precision) - correlation, fit.precision != 0
        assert np.abs(gradient).max() < fit.penalty + 2e-3
        assert_allclose(gradient[used], fit.penalty * np.sign(fit.precision[used]), atol=2e-3)


@pytest.mark.parametrize(("nodes", "observations"), [(40, 200), (80, 400), (150, 100)])
def test_bic_finds_a_chain(nodes, observations):
    edges, path, _ = build(chain(nodes, observations))
    assert links(nodes) <= edges
    assert len(edges) < nodes * (nodes - 1) / 2 / 3  # BIC also keeps weak edges, but not most pairs
    assert path["converged"].all()
    assert path.loc[path["chosen"], "edges"].item() == len(edges)


def test_scale_and_order_do_not_matter():
    table = chain(8, 60)
    assert build(table.iloc[::-1, ::-1].mul(np.logspace(-12, 3, 8), axis=0))[0] == build(table)[0]


def test_constant_and_repeated_nodes():
    table = chain(6, 80)
    table.loc["flat"], table.loc["twin"] = 3.0, table.loc["n0"]
    edges, path, ledger = build(table)
    assert ("n0", "twin") in edges
    assert path["converged"].all()
    assert not any("flat" in edge for edge in edges)
    assert ledger["item"].tolist() == ["flat"]


def test_a_failed_penalty_is_recorded_and_the_path_goes_on(monkeypatch):
    table, descend, calls = chain(8, 200), module.descend, iter(range(1000))
    expected = build(table)[0]

    def faltering(sample, penalty, tolerance, fitted, coefficients):
        if next(calls) == 20:
            fitted[:] = np.nan
            return False
        return descend(sample, penalty, tolerance, fitted, coefficients)

    monkeypatch.setattr(module, "descend", faltering)
    edges, path, ledger = build(table)
    assert path.index[~path["converged"]].tolist() == [20]
    assert ledger["reason"].tolist() == ["the lasso did not converge"]
    assert edges == expected


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (chain(5, 2), "at least 3"),
        (chain(1, 9), "at least 2 nodes"),
        (chain(5, 9).assign(gap=np.nan), "missing or infinite"),
        (chain(5, 9).assign(sex="f"), "categories in 'sex'"),
        (chain(5001, 3), "a network can have 5,000"),
    ],
)
def test_faults_are_named(table, message):
    with pytest.raises(InputError, match=message):
        build(table)
