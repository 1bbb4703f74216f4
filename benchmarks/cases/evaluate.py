"""Survival, clinical tests and markers of given clusters."""

from harness import Case, Python, R

SHUFFLES, FEATURES = 1000, 2000
READ_COHORT = "d <- read.csv('cohort.csv', stringsAsFactors = TRUE); d$cluster <- factor(d$cluster)"


def write_cohort(folder, size):
    """Five clusters of unequal size. Survival has ties and depends on them, so no shuffling stops early."""
    import numpy as np
    import pandas as pd

    random = np.random.default_rng(0)
    clusters = random.geometric(0.5, size).clip(max=5)
    columns = {"cluster": clusters, "time": random.exponential(30 * clusters).round()}
    columns["event"] = (random.random(size) < 0.6).astype(int)
    for number in range(10):
        columns[f"number_{number}"] = random.normal(clusters * (number % 2)).round(1)
        columns[f"category_{number}"] = np.array(list("abcdef"))[
            random.binomial(5, 0.2 + number % 2 * clusters / 10)
        ]
    pd.DataFrame(columns).to_csv(folder / "cohort.csv", index=False)


def write_features(folder, size):
    import numpy as np

    write_cohort(folder, size)
    np.random.default_rng(0).normal(size=(size, FEATURES)).tofile(folder / "features.bin")


def read_cohort(folder):
    import pandas as pd

    return pd.read_csv(folder / "cohort.csv").rename(index=str)


def survival(folder):
    from omicweave.evaluate.survival import kaplan_meier, log_rank

    cohort = read_cohort(folder)
    clusters = cohort["cluster"]
    return lambda: (kaplan_meier(cohort, clusters), log_rank(cohort, clusters, permutations=SHUFFLES))


def clinical(folder):
    from omicweave.evaluate.clinical import clinical_tests

    cohort = read_cohort(folder)
    return lambda: clinical_tests(cohort.filter(like="_"), cohort["cluster"], permutations=SHUFFLES)


def markers(folder):
    import numpy as np
    import pandas as pd

    from omicweave.evaluate.markers import rank_markers

    clusters = read_cohort(folder)["cluster"]
    table = pd.DataFrame(np.fromfile(folder / "features.bin").reshape(-1, FEATURES), clusters.index)
    views = {"rna": table.rename(columns=str)}
    return lambda: rank_markers(views, clusters)


CASES = [
    Case(
        "survival",
        "Kaplan-Meier curves and a log-rank test of 1,000 shuffles, by samples",
        sizes=(500, 5000),
        write_input=write_cohort,
        ours=Python("omicweave", survival),
        peers=[
            R(
                "survival",
                setup=f"library(survival); {READ_COHORT}; y <- Surv(d$time, d$event)",
                timed=f"survfit(y ~ d$cluster); replicate({SHUFFLES}, survdiff(y ~ sample(d$cluster))$chisq)",
            )
        ],
    ),
    Case(
        "clinical",
        "Tests of 20 clinical variables with 1,000 shuffles, by samples",
        sizes=(200, 2000),
        write_input=write_cohort,
        ours=Python("omicweave", clinical),
        peers=[
            R(
                "stats",
                setup=READ_COHORT,
                timed=f"""for (x in d[-(1:3)]) {{
                if (is.factor(x)) chisq.test(x, d$cluster, simulate.p.value = TRUE, B = {SHUFFLES})
                else if (min(table(d$cluster)) > 20) kruskal.test(x, d$cluster)
                else {{ ranks <- rank(x); replicate({SHUFFLES}, rowsum(sample(ranks), d$cluster)) }} }}""",
            )
        ],
    ),
    Case(
        "markers",
        "Top markers of five clusters among 2,000 features, by samples",
        sizes=(500, 5000),
        write_input=write_features,
        ours=Python("omicweave", markers),
        peers=[
            R(
                "limma",
                setup=f"""library(limma); {READ_COHORT}
                x <- matrix(readBin('features.bin', 'double', {FEATURES} * nrow(d)), {FEATURES})""",
                timed="""fit <- lmFit(x, model.matrix(~ 0 + d$cluster))
                for (own in 1:5) {
                  pairs <- eBayes(contrasts.fit(fit, diag(5)[, own] - diag(5)[, -own]))
                  p <- ifelse(abs(rowSums(sign(pairs$t))) == 4, apply(pairs$p.value, 1, max), 1)
                  head(sort(p.adjust(p, 'BH')), 20)
                }""",
            )
        ],
    ),
]
