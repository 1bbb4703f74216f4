import numpy as np
import pandas as pd
import pytest

import omicweave as ow
from omicweave.ledger import Ledger
from omicweave.views.align import align
from omicweave.views.repeats import originals


def repeats(*arrays):
    views = align({str(name): pd.DataFrame(array) for name, array in enumerate(arrays)}, ledger=Ledger())
    first = originals(views).rename(int).astype(int)
    assert len(first) == max(map(len, arrays))
    return first[first != first.index].to_dict()


def omics(random, samples=150, features=200):
    signal = random.normal(size=(samples, 3)) @ random.normal(0, 0.5, (3, features))
    return signal + random.normal(size=signal.shape)


@pytest.mark.parametrize("samples", [30, 3000])
def test_exact_and_near_copies_point_to_the_first_of_their_set(samples):
    random = np.random.default_rng(0)
    views = [omics(random, samples), omics(random, samples), random.integers(0, 2, (samples, 3))]
    for view, noise in zip(views, [0.25, 0.25, 0], strict=True):
        view[[10, 11]] = view[2]
        view[20] = view[5] + random.normal(0, noise, view.shape[1])
    assert repeats(*views) == {10: 2, 11: 2, 20: 5}


def test_every_sample_may_be_repeated():
    random = np.random.default_rng(0)
    twice = omics(random, 50).repeat(2, axis=0)
    for noise in (0, 0.2):
        assert repeats(twice + random.normal(0, noise, twice.shape)) == {n: n - 1 for n in range(1, 100, 2)}


def test_a_view_that_holds_both_must_agree():
    random = np.random.default_rng(0)
    first, second = omics(random), omics(random)
    first[149] = first[0]
    assert repeats(first, second) == {}
    assert repeats(first, second[:149]) == {149: 0}


COINCIDENCES = {
    "few mutations": lambda random: random.random((300, 25)) < 0.5 / np.arange(1, 26),
    "rare mutations": lambda random: random.random((300, 400)) < 0.5 / np.arange(1, 401),
    "grades": lambda random: random.integers(1, 5, (300, 6)),
    "rounded": lambda random: random.normal(size=(300, 3)).round(1),
    "a plane": lambda random: random.normal(size=(300, 2)) @ random.normal(size=(2, 100)),
    "blanks": lambda random: np.abs(omics(random)) * (np.arange(150) > 2)[:, None],
    "tight clusters": lambda random: omics(random, 12) + 20 * omics(random, 4).repeat(3, axis=0),
    "a rare class": lambda random: omics(random) + 20 * (np.arange(150) < 3)[:, None],
}


@pytest.mark.parametrize("kind", COINCIDENCES)
def test_samples_that_merely_coincide_are_no_repeats(kind):
    for seed in range(5):
        assert repeats(COINCIDENCES[kind](np.random.default_rng(seed))) == {}


def test_a_repeat_keeps_its_label_and_is_named():
    table = pd.DataFrame(omics(np.random.default_rng(0), 40)).add_prefix("s", axis=0)
    table.loc["s9"] = table.loc["s4"]
    fusion = ow.fuse({"rna": table}, "snf", clusters=2)
    assert fusion.labels["s9"] == fusion.labels["s4"]
    assert any("'s9' is a copy or near copy of s4" in note for note in fusion.notes)
