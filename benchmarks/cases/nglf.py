"""NGL-F: one literal epoch beside plain PyTorch, and whole fits."""

from cases.snf import read_tables, study_of, write_tables
from harness import Case, Python, Workflow

GENES, LAYERS, CENTROIDS = 17_682, (10, 10), 6


def write_matrix(folder, size):
    import numpy as np

    random = np.random.default_rng(0)
    centres = random.standard_normal((CENTROIDS, GENES), np.float32)[random.integers(CENTROIDS, size=size)]
    np.save(folder / "matrix.npy", centres + 2 * random.standard_normal((size, GENES), np.float32))


def epoch(folder):
    from contextlib import ExitStack

    import numpy as np

    from omicweave.fusion.nglf.fusion import repeatable_arithmetic
    from omicweave.fusion.nglf.network import Samples
    from omicweave.fusion.nglf.training import literal_trainer
    from omicweave.geometry.points import Points

    points = np.load(folder / "matrix.npy")
    distances = Points(points).distances()
    threads = ExitStack()
    samples = Samples(points, "cpu", threads.enter_context(repeatable_arithmetic()))
    trainer = literal_trainer(samples, distances, (*LAYERS, CENTROIDS), 0.01, np.random.default_rng(0))
    return lambda: (trainer.epoch(), threads)  # the threads live as long as the call


def plain_epoch(folder):
    import numpy as np
    import torch

    from plain_nglf import PlainNglf

    torch.manual_seed(0)
    return PlainNglf(torch.from_numpy(np.load(folder / "matrix.npy")), LAYERS, CENTROIDS).epoch


def _fit(views, method, **options):
    import torch._dynamo  # noqa: F401 (what torch.optim would import inside the timing)

    import omicweave as ow
    import omicweave.fusion.nglf.fusion

    return lambda: ow.fuse(views, method, clusters=CENTROIDS, **options)


def _wide(folder):
    import numpy as np
    import pandas as pd

    matrix = pd.DataFrame(np.load(folder / "matrix.npy"))
    return {"mrna": matrix, "mirna": matrix.iloc[:, :1800]}


def default_fit(folder):
    return _fit(read_tables(folder), "nglf")


def default_wide(folder):
    return _fit(_wide(folder), "nglf")


def literal_wide(folder):
    return _fit(_wide(folder), "nglf_literal")


CASES = [
    Case(
        "epoch",
        f"One literal NGL-F epoch, samples x {GENES:,} genes",
        sizes=(1248, 5000),
        write_input=write_matrix,
        ours=Python("omicweave", epoch),
        peers=[Python("plain PyTorch", plain_epoch)],
    ),
    Case(
        "default",
        "NGL-F from two tables with ties and duplicates to clusters",
        sizes=(1000, 10_000),
        write_input=write_tables,
        ours=Python("omicweave", default_fit),
        workflow=Workflow(lambda folder: study_of(folder, "nglf"), up_to=1000),
    ),
    Case(
        "default_wide",
        f"NGL-F from tables of {GENES:,} and 1,800 features to clusters",
        sizes=(1248,),
        write_input=write_matrix,
        ours=Python("omicweave", default_wide),
    ),
    Case(
        "literal_wide",
        "Literal NGL-F on the same tables, 200 epochs",
        sizes=(1248,),
        write_input=write_matrix,
        ours=Python("omicweave", literal_wide),
    ),
]
