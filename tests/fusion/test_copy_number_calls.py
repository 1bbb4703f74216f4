"""The genes of a segment repeat its call, which makes it no more a subtype than one mutation is."""

import numpy as np
import pandas as pd

import omicweave as ow


def verdict(arms, genes, rng):
    calls = pd.DataFrame(np.repeat(arms, genes, axis=1), dtype=float)
    calls = ow.prepare(calls.mask(rng.random(calls.shape) < 0.01, 0), assay="copy_number")
    return ow.stability(ow.fuse({"calls": calls}, clusters=3), subsamples=5).verdict


def test_the_loss_and_gain_of_one_arm_are_no_subtypes():
    rng = np.random.default_rng(0)
    assert verdict(rng.choice([-1, 0, 1], (150, 4)), [100, 20, 20, 10], rng) != "stable"


def test_arms_that_are_lost_and_gained_together_are():
    rng = np.random.default_rng(0)
    arms = rng.choice([-1, 0, 1], (3, 12))[np.arange(150) % 3]
    assert verdict(np.where(rng.random(arms.shape) < 0.1, 0, arms), 20, rng) == "stable"
