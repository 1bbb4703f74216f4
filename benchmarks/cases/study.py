"""A subtype study from files to report, with verdicts, survival and pathways."""

from functools import partial

from cases.resampling import FEATURES, VIEWS, write_cohort
from harness import Case, Python, Workflow


def write_files(folder, size):
    """The cohort of the resampling case, with survival and 200 gene sets."""
    import numpy as np
    import pandas as pd

    write_cohort(folder, size)
    values = np.fromfile(folder / "values.bin").reshape(size, len(VIEWS), FEATURES).round(4)
    rng, ids = np.random.default_rng(0), pd.Index([f"P{number}" for number in range(size)], name="id")
    for place, view in enumerate(VIEWS):
        pd.DataFrame(values[:, place], ids).add_prefix(view).to_csv(folder / f"{view}.tsv", sep="\t")
    survival = {"time": rng.exponential(30, size).round(1), "event": rng.integers(2, size=size)}
    pd.DataFrame(survival, ids).to_csv(folder / "survival.tsv", sep="\t")
    sets = (rng.choice(FEATURES, rng.integers(15, 200), replace=False) for _ in range(200))
    lines = (
        "\t".join([f"set_{n}", "", *(f"{VIEWS[0]}{gene}" for gene in own)]) for n, own in enumerate(sets)
    )
    (folder / "sets.gmt").write_text("\n".join(lines))


def in_python(subsamples, folder):
    import pandas as pd

    import omicweave as ow

    def analyse():
        views = {view: ow.read(folder / f"{view}.tsv") for view in VIEWS}
        fusion = ow.fuse(views)
        survival = pd.read_table(folder / "survival.tsv", index_col="id")
        return (
            ow.stability(fusion, subsamples=subsamples),
            ow.pairwise_log_rank(survival, fusion.labels),
            ow.cox(survival, fusion.labels),
            ow.enrich(views, fusion.labels, ow.read_gene_sets(folder / "sets.gmt")),
        )

    return analyse


def by_default(folder):
    return in_python(20, folder)


def thoroughly(folder):
    return in_python(100, folder)


def _settings(subsamples, folder):
    views = {view: {"path": f"{view}.tsv"} for view in VIEWS}
    return {"views": views, "survival": "survival.tsv", "gene_sets": "sets.gmt", "stability": subsamples}


CASES = [
    Case(
        name,
        f"3 views x 2,000 features, 2 to 10 clusters, {subsamples} subsamples, by samples",
        (500, 5000),
        write_files,
        Python("omicweave", ours),
        [],
        Workflow(partial(_settings, subsamples)),
    )
    for name, subsamples, ours in (("default", 20, by_default), ("thorough", 100, thoroughly))
]
