"""Studies whose right answer is known. Each takes a NumPy generator, and returns views and classes."""

import numpy as np
import pandas as pd

SAMPLES, FEATURES = 200, 300


def _tables(arrays):
    return {
        f"v{number}": pd.DataFrame(
            np.asarray(values, float), [f"s{row:04}" for row in range(len(values))]
        ).add_prefix(f"v{number}_")
        for number, values in enumerate(arrays)
    }


def _view(rng, factors):
    """Features that follow the factors, with noise."""
    return 0.5 * factors @ rng.normal(size=(factors.shape[1], FEATURES)) + rng.normal(
        size=(len(factors), FEATURES)
    )


def _along(rng, factors, views=3):
    return _tables(_view(rng, (factors - factors.mean(0)) / factors.std(0)) for _ in range(views))


def _planted(rng, sizes, strength=0.5, factors=None, views=3):
    """Classes behind continuous factors, by default three Gaussian ones that are as strong."""
    truth = np.repeat(np.arange(len(sizes)), sizes)
    factors = rng.normal(size=(len(truth), 3)) if factors is None else factors
    shifted = (
        _view(rng, factors) + strength * rng.normal(size=(len(sizes), FEATURES))[truth] for _ in range(views)
    )
    return _tables(shifted), truth


def _mutations(rng, genes=25):
    return rng.random((SAMPLES, genes)) < 0.5 / np.arange(1, genes + 1) ** 0.8


def _depth(rng):
    factors, size = rng.normal(size=(SAMPLES, 3)), np.exp(rng.normal(0, 0.5, (SAMPLES, 1)))
    return _tables(
        rng.poisson(size * np.exp(0.4 * _view(rng, factors) + rng.normal(2, 2, FEATURES))) for _ in range(3)
    )


def _twice(rng, noise=0.0):
    rows = np.arange(SAMPLES) // 2
    once = [view.to_numpy()[rows] for view in _along(rng, rng.normal(size=(SAMPLES, 3))).values()]
    return _tables(values + noise * rng.normal(size=values.shape) for values in once)


def _arc(rng, turn):
    angles = rng.uniform(0, turn, SAMPLES)
    return _along(rng, np.column_stack([np.cos(angles), np.sin(angles)]))


def _partial(rng, views):
    return {name: view[rng.random(len(view)) > 0.3] if name != "v0" else view for name, view in views.items()}


def _sex_and_age(rng):
    return np.column_stack(
        [rng.random(SAMPLES) < 0.5, rng.normal(60, 10, SAMPLES), rng.integers(1, 5, SAMPLES)]
    )


def _with_sex_genes(rng, views):
    """Add six genes of the Y chromosome to the first view."""
    genes, first = ["RPS4Y1", "DDX3Y", "KDM5D", "EIF1AY", "UTY", "USP9Y"], views["v0"]
    values = 6 * (rng.random((len(first), 1)) < 0.5) + 0.5 * rng.normal(size=(len(first), len(genes)))
    return views | {"v0": first.join(pd.DataFrame(values, first.index, genes))}


def _near_empty(rng):
    views, truth = _planted(rng, [67, 67, 66])
    gaps = (np.arange(SAMPLES) % 10 == 0)[:, None] & (rng.random((SAMPLES, FEATURES)) < 0.99)
    return {name: view.mask(gaps) for name, view in views.items()}, truth


def _changed(rng, change):
    """Three classes, whose first view and truth go through `change` to give the study's tables."""
    views, truth = _planted(rng, [67, 67, 66])
    return _tables(change(views["v0"].to_numpy(), truth)), truth


def _drivers(rng, truth):
    """Four mutations that go with the classes, and 21 that do not."""
    rates = np.array([[0.95, 0.9, 0.7, 0.02], [0.95, 0.05, 0.02, 0.6], [0.02, 0.25, 0.05, 0.02]])
    return np.hstack([rng.random((SAMPLES, 4)) < rates[truth], _mutations(rng, 21)])


def _then(rng, change, views=3):
    found, truth = _planted(rng, [67, 67, 66], views=views)
    return change(rng, found), truth


def _in_one_view_of_three(rng):
    """The other two agree with each other, on a gradient."""
    views, truth = _planted(rng, [67, 67, 66], views=1)
    others = _along(rng, rng.normal(size=(SAMPLES, 1)))
    return others | views, truth


def _sex_and_build(rng):
    is_male = rng.random(SAMPLES) < 0.5
    body = _tables([rng.normal([60, 165, 25], [10, 6, 4], (SAMPLES, 3)) + np.outer(is_male, [0, 13, 0])])[
        "v0"
    ]
    return {"v0": body.assign(sex=np.where(is_male, "m", "f"))}


def _overall_shift(rng):
    truth = np.repeat([0, 1], [140, 60])
    return _tables([_view(rng, rng.normal(size=(SAMPLES, 3))) + truth[:, None]]), truth


NO_CLUSTERS = {
    "gaussian": lambda rng: _along(rng, rng.normal(size=(SAMPLES, 3))),
    "uniform_gradient": lambda rng: _along(rng, rng.uniform(size=(SAMPLES, 1))),
    "purity_gradient": lambda rng: _along(rng, rng.beta(5, 2, (SAMPLES, 1))),
    "skewed_gradient": lambda rng: _along(rng, rng.exponential(size=(SAMPLES, 1))),
    "sequencing_depth": _depth,
    "independent_mutations": lambda rng: _tables([_mutations(rng)]),
    "each_sample_twice": _twice,
    "technical_replicates": lambda rng: _twice(rng, noise=0.3),
    "curved_trajectory": lambda rng: _arc(rng, 4),
    "cell_cycle": lambda rng: _arc(rng, 2 * np.pi),
    "mixtures_of_three_tissues": lambda rng: _along(rng, rng.dirichlet([1, 1, 1], SAMPLES)),
    "heavy_tails": lambda rng: _along(rng, rng.standard_t(3, (SAMPLES, 2))),
    "gradient_of_40_samples": lambda rng: _along(rng, rng.uniform(size=(40, 1))),
    "gradient_of_1000_samples": lambda rng: _along(rng, rng.uniform(size=(1000, 1)), views=1),
    "gradient_in_partial_views": lambda rng: _partial(rng, _along(rng, rng.uniform(size=(SAMPLES, 1)))),
    "sex_age_and_stage": lambda rng: _tables([_sex_and_age(rng)]),
    "sex_as_text_beside_height": _sex_and_build,
    "sex_genes_in_one_cloud": lambda rng: _with_sex_genes(
        rng, _along(rng, rng.normal(size=(SAMPLES, 3)), views=1)
    ),
}
"""These return the views alone."""
CLUSTERS = {
    "balanced": lambda rng: _planted(rng, [67, 67, 66]),
    "six_classes": lambda rng: _planted(rng, [34, 34, 33, 33, 33, 33]),
    "rare_classes": lambda rng: _planted(rng, [180, 14, 6]),
    "near_empty_samples": _near_empty,
    "beside_passenger_mutations": lambda rng: _changed(rng, lambda view, _: [view, _mutations(rng)]),
    "beside_driver_mutations": lambda rng: _changed(rng, lambda view, truth: [view, _drivers(rng, truth)]),
    "beside_sex_age_and_stage": lambda rng: _changed(rng, lambda view, _: [view, _sex_and_age(rng)]),
    "with_sex_genes": lambda rng: _then(rng, _with_sex_genes, views=1),
    "behind_a_purity_gradient": lambda rng: _planted(
        rng, [100, 70, 30], factors=rng.uniform(-3, 3, (SAMPLES, 1))
    ),
    "one_rare_class_in_one_view": lambda rng: _planted(rng, [185, 15], strength=0.7, views=1),
    "twelve_classes": lambda rng: _planted(rng, [20] * 12, strength=0.7),
    "three_classes_of_12": lambda rng: _planted(rng, [12, 12, 12], strength=0.8),
    "partial_views": lambda rng: _then(rng, _partial),
    "in_one_view_of_three": _in_one_view_of_three,
    "all_features_shifted": _overall_shift,
}
