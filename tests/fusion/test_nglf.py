import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from scipy.spatial.distance import pdist, squareform

import omicweave as ow
from cohorts import cohort
from omicweave.cluster.agreement import adjusted_rand
from omicweave.fusion.nglf.loss import LiteralLoss, smooth_loss
from omicweave.fusion.nglf.network import Samples, network_at
from omicweave.fusion.nglf.training import default_trainer, literal_trainer, starting_mixtures

CPU = "cpu"
both = pytest.mark.parametrize("method", ["nglf", "nglf_literal"])


@pytest.fixture(scope="module")
def views():
    return cohort(effect=0.5)[0]


@pytest.fixture(scope="module")
def points(views):
    return views["a"].to_numpy() / 7


def mixtures_of(points, centroids=5, restarts=4):
    return starting_mixtures(points, centroids, restarts, np.random.default_rng(0))


def test_literal_epochs_equal_the_plain_formulas():
    points = cohort(features=2100, effect=2)[0]["a"].to_numpy()
    points = points - points.mean(axis=0) + np.linspace(-0.3, 0.3, 60)[:, None]
    trainer = literal_trainer(
        Samples(points, CPU), squareform(pdist(points)), (10, 8, 4), 0.01, np.random.default_rng(1)
    )
    plain_nglf = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "plain_nglf.py"))["PlainNglf"]
    plain = plain_nglf(torch.from_numpy(points).float(), (10, 8), 4)
    for layer, weight, bias in zip(plain.dense, trainer.network.weights, trainer.network.biases, strict=True):
        layer.load_state_dict({"weight": weight[0], "bias": bias[0, :, 0]})
    found = np.array([trainer.epoch()[0][0].numpy() for _ in range(10)])
    np.testing.assert_allclose(found, [plain.epoch().numpy() for _ in range(10)], rtol=1e-3)
    assert (found[:, 0] > 0).all()
    assert found[-1, 1] < 0.9 * found[0, 1]
    centroids = trainer.network.centroids(trainer.samples)[0]
    torch.testing.assert_close(centroids, plain.network(plain.transposed).T, atol=1e-2, rtol=1e-2)


def test_the_default_rates_fall_linearly_to_zero(points):
    trainer, rates = default_trainer(Samples(points, CPU), (10, 10), mixtures_of(points), 0.6, 4), []
    trainer.run(4, lambda: rates.append(trainer.optimiser.param_groups[0]["lr"]))
    np.testing.assert_allclose(rates, [0.0075, 0.005, 0.0025, 0])
    trained = [parameter for group in trainer.optimiser.param_groups for parameter in group["params"]]
    assert set(map(id, trained)) == set(map(id, trainer.network.parameters))


@pytest.mark.parametrize("layers", [(10, 10), (10,), (23, 12, 17)])
def test_the_network_starts_at_the_chosen_centroids(points, layers):
    samples, mixtures = Samples(points, CPU), mixtures_of(points)
    centroids = network_at(samples, layers, mixtures).centroids(samples)
    np.testing.assert_allclose(centroids, mixtures @ points, atol=1e-4)


def test_every_smooth_term_has_a_true_gradient_and_separation_bounds_the_published(points):
    samples = torch.from_numpy(points)
    centroids = torch.from_numpy(mixtures_of(points, 3) @ points).requires_grad_()

    def squared(centroids):
        return (centroids[:, :, None] - samples).square().sum(dim=3)

    terms = smooth_loss(centroids, squared(centroids))
    for term in terms.T:
        (gradient,) = torch.autograd.grad(term.sum(), centroids, retain_graph=True)
        assert (gradient.norm(dim=(1, 2)) > 1e-3).all()
    assert torch.autograd.gradcheck(lambda at: smooth_loss(at, squared(at)), centroids, fast_mode=True)
    published = LiteralLoss(torch.cdist(samples, samples))
    for restart, own in zip(centroids[:, None], terms, strict=True):
        assert 0 < published(restart, squared(restart))[0, 0] <= own[0]


def test_restarts_do_not_affect_each_other(points):
    together, alone = (
        default_trainer(Samples(points, CPU), (10, 10), mixtures, 0.2, 3)
        for mixtures in (mixtures_of(points), mixtures_of(points)[2:3])
    )
    for _ in range(3):
        torch.testing.assert_close(together.epoch()[0][2], alone.epoch()[0][0], rtol=1e-3, atol=0)


def test_default_training_stays_on_its_device(points):
    """The meta device has shapes but no values, and like a GPU refuses tensors from the CPU."""
    trainer = default_trainer(Samples(points, CPU), (10, 10), mixtures_of(points), 0.2, 3)
    meta = torch.device("meta")
    trainer.samples = Samples(points, "meta")
    for parameter in trainer.network.parameters:
        torch.utils.swap_tensors(parameter, parameter.detach().to(meta).requires_grad_())
    assert [(part.device, *part.shape) for part in trainer.epoch()] == [(meta, 4, 3), (meta, 4, 5, 60)]


@both
def test_training_lowers_the_logged_loss(views, method):
    loss = ow.fuse(views, method, clusters=3, epochs=25).tables["loss"].set_index(["epoch", "view"])
    assert loss.shape == (50, 4)
    np.testing.assert_allclose(loss["separation"] + loss["quantization"] + loss["edges"], loss["total"])
    assert (loss.loc[25, "total"] < loss.loc[1, "total"]).all()


def test_no_centroid_dies_even_at_a_wild_rate(views):
    assert ow.fuse(views, "nglf", clusters=4, learning_rate=30).tables["centroids"]["samples"].min() > 0


@pytest.mark.parametrize(("method", "options"), [("nglf", {"restarts": 1}), ("nglf_literal", {})])
def test_the_graphs_count_what_the_paper_says(views, method, options):
    fusion = ow.fuse({"a": views["a"], "b": views["b"][10:]}, method, clusters=3, epochs=20, **options)
    won = fusion.tables["assignments"].pivot(index="id", columns="view", values="centroid")
    won = won.loc[fusion.labels.index].to_numpy()
    np.testing.assert_array_equal(fusion.similarity, (won[:, None] == won).sum(axis=2))
    edges = fusion.tables["centroid_graph"]
    assert edges.groupby("view")["samples"].sum().tolist() == [60, 50]
    assert (edges["source"] < edges["target"]).all()
    for view, centroid, samples in fusion.tables["centroids"].itertuples(index=False):
        touching = edges[(edges["view"] == view) & (edges[["source", "target"]] == centroid).any(axis=1)]
        assert touching["samples"].sum() >= samples


def test_layers_and_centroids_are_set_per_view(views):
    options = {"layers": {"b": [7, 5, 4]}, "centroids": {"a": 5}, "epochs": 1}
    layers = ow.fuse(views, "nglf_literal", clusters=3, **options).tables["layers"]
    assert layers.groupby("view")["columns"].agg(list).tolist() == [[60, 60, 10, 10, 5], [60, 60, 7, 5, 4, 3]]
    assert layers["weight_rows"].tolist() == [0, 0, 60, 10, 10, 0, 0, 60, 7, 5, 4]
    assert (layers["rows"] == 40).all()


def test_narrow_layers_still_find_clear_clusters():
    views, classes = cohort()
    assert adjusted_rand(ow.fuse(views, "nglf", clusters=3, layers=[8, 8]).labels, classes) == 1


@both
def test_a_seed_repeats_exactly_and_leaves_torch_as_it_was(views, method):
    state, threads = torch.get_rng_state(), torch.get_num_threads()
    first, again, other = (ow.fuse(views, method, clusters=3, seed=seed, epochs=5) for seed in (1, 1, 2))
    pd.testing.assert_frame_equal(first.tables["loss"], again.tables["loss"], check_exact=True)
    assert first.similarity.equals(again.similarity)
    assert not first.similarity.equals(other.similarity)
    assert torch.equal(state, torch.get_rng_state())
    assert threads == torch.get_num_threads()


def test_progress_shows_when_asked_and_not_in_a_log(views, capsys):
    ow.fuse(views, "nglf", clusters=3, epochs=2)
    assert capsys.readouterr().err == ""
    ow.fuse(views, "nglf", clusters=3, epochs=2, progress=True)
    assert "/4 " in capsys.readouterr().err


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ({"layers": {"c": [4]}}, "layers names 'c'"),
        ({"layers": 10}, "layers is 10, and must be a list"),
        ({"layers": [10, 0]}, "layers.1 .* minimum of 1"),
        ({"centroids": 1}, "centroids .* minimum of 2"),
        ({"epochs": 0}, "epochs .* minimum of 1"),
        ({"learning_rate": -1}, "learning_rate .* minimum of 0"),
        ({"device": "gpu"}, "device cannot be 'gpu'. Use a value such as 'auto', 'cpu'"),
        ({"device": "cuda:99"}, "no device 'cuda:99'"),
    ],
)
def test_bad_options_are_named(views, option, message):
    with pytest.raises(ow.InputError, match=message):
        ow.fuse(views, "nglf", clusters=3, **option)


def test_an_overflowing_loss_is_an_error_and_not_a_clustering(views):
    with pytest.raises(ow.InputError, match="view 'a' outgrew"):
        ow.fuse({"a": 1e25 * views["a"]}, "nglf_literal", clusters=3, epochs=2, scale=False)


def test_the_default_matches_snf_on_the_panel(shared):
    scores = []
    for folder in sorted((shared / "panel").glob("*/")):
        tables = {path.name: pd.read_csv(path, sep="\t", index_col=0) for path in folder.iterdir()}
        labels = tables.pop("labels.tsv")["label"]
        scores.append(adjusted_rand(ow.fuse(tables, "nglf", labels.nunique()).labels[labels.index], labels))
    assert len(scores) == 8
    assert np.mean(scores) >= 0.52
