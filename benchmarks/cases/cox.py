"""Cox models of given clusters."""

from cases.evaluate import READ_COHORT, read_cohort, write_cohort
from harness import Case, Python, R

COVARIATES = ["number_0", "number_1", "category_0"]


def models(folder):
    from omicweave.evaluate.cox import cox

    cohort = read_cohort(folder)
    return lambda: cox(cohort, cohort["cluster"], cohort[COVARIATES])


CASES = [
    Case(
        "models",
        "Cox models of five clusters, alone and adjusted, with their tests and concordance, by samples",
        sizes=(500, 20000),
        write_input=write_cohort,
        ours=Python("omicweave", models),
        peers=[
            R(
                "survival",
                setup=f"library(survival); {READ_COHORT}",
                timed=f"""cox.zph(coxph(Surv(time, event) ~ cluster, d))
                rest <- coxph(Surv(time, event) ~ {" + ".join(COVARIATES)}, d)
                full <- update(rest, . ~ . + cluster); cox.zph(full); anova(rest, full)""",
            )
        ],
    )
]
