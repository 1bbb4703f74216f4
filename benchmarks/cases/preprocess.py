"""Transforms of counts, missing values, variable genes and the moderated t."""

from harness import Case, Python, R

GENES = 20_000
READ_COUNTS = f"""
x <- matrix(readBin('counts.bin', 'integer', file.size('counts.bin') / 4), nrow = {GENES})
dimnames(x) <- list(seq_len(nrow(x)), seq_len(ncol(x))); x <- x[rowSums(x) > 0, ]
"""


def write_counts(folder, size):
    """Negative binomial counts of uneven depth; many genes are nearly or wholly silent."""
    import numpy as np

    random = np.random.default_rng(0)
    means = random.lognormal(3, 3.2, GENES).clip(max=1e6)
    dispersions = (0.2 + 3 / means) * random.lognormal(0, 0.5, GENES)
    with (folder / "counts.bin").open("wb") as file:
        for depth in random.lognormal(0, 0.5, size):
            random.poisson(depth * means * random.gamma(1 / dispersions, dispersions)).astype("i4").tofile(
                file
            )


def read_counts(folder):
    import numpy as np
    import pandas as pd

    return pd.DataFrame(np.fromfile(folder / "counts.bin", "i4").reshape(-1, GENES).astype(float), copy=False)


def fitting(table, **options):
    from omicweave.ledger import Ledger
    from omicweave.preprocess.recipe import Recipe

    return lambda: Recipe.fit(table, name="counts", ledger=Ledger(), **options)


def vst(folder):
    return fitting(read_counts(folder), transform="vst")


def log_normalized(folder):
    return fitting(read_counts(folder), transform="log_normalized")


def gaps_and_top_features(folder):
    table = read_counts(folder)
    return fitting(table.mask(table % 20 == 7), transform="log_cpm", top_features=2000)


def moderated(folder):
    import numpy as np

    from omicweave.preprocess.moderated_t import group_moments, moderated_t

    logs = np.log2(read_counts(folder).to_numpy() + 1)
    return lambda: moderated_t(group_moments(logs, np.arange(len(logs)) % 5))


CASES = [
    Case(
        "vst",
        "Variance-stabilising transformation of 20,000 genes, by samples",
        sizes=(200, 2000),
        write_input=write_counts,
        ours=Python("omicweave", vst),
        peers=[R("DESeq2", setup=f"library(DESeq2){READ_COUNTS}", timed="vst(x)")],
    ),
    Case(
        "log_normalized",
        "Size factors and logarithm of 20,000 genes, by samples",
        sizes=(200, 2000),
        write_input=write_counts,
        ours=Python("omicweave", log_normalized),
        peers=[
            R(
                "DESeq2",
                setup=f"library(DESeq2){READ_COUNTS}",
                timed="log2(sweep(x, 2, estimateSizeFactorsForMatrix(x), '/') + 1)",
            )
        ],
    ),
    Case(
        "top_features",
        "Log counts per million, gaps filled and the top 2,000 of 20,000 genes, by samples",
        sizes=(200, 2000),
        write_input=write_counts,
        ours=Python("omicweave", gaps_and_top_features),
        peers=[
            R(
                "matrixStats",
                setup=f"library(matrixStats){READ_COUNTS}x[x %% 20 == 7] <- NA",
                timed="""y <- log2(sweep(x, 2, colSums(x, na.rm = TRUE) / 1e6, '/') + 1)
                gaps <- which(is.na(y), arr.ind = TRUE); y[gaps] <- rowMeans(y, na.rm = TRUE)[gaps[, 1]]
                y[order(-rowVars(y))[1:2000], ]""",
            )
        ],
    ),
    Case(
        "moderated_t",
        "Moderated t of 20,000 genes in five groups, by samples",
        sizes=(200, 2000),
        write_input=write_counts,
        ours=Python("omicweave", moderated),
        peers=[
            R(
                "limma",
                setup=f"library(limma){READ_COUNTS}x <- log2(x + 1); groups <- factor(seq_len(ncol(x)) %% 5)",
                timed="eBayes(contrasts.fit(lmFit(x, model.matrix(~ 0 + groups)), diag(5) * 1.25 - 0.25))",
            )
        ],
    ),
]
