"""A study's end points, each with its own rows of the survival tables."""

import re
from dataclasses import dataclass

import pandas as pd

from omicweave.evaluate.cox import ALL_CLUSTERS, hazard_ratio
from omicweave.io.patients import COUNTS_ONCE
from omicweave.report.results import Results
from omicweave.report.wording import clipped

_COMMON_NAME = re.compile(r"(?:[A-Z][a-z]+[a-z -]* )?(?:[Ss]urvival|interval)|Time to .*")


@dataclass(frozen=True)
class Outcome:
    """What the tables in `folder` say of one end point and the lead method."""

    results: Results
    folder: str
    key: object
    """Its entry in the column ``end_point``; None in the tables of earlier releases."""
    unit: str

    @property
    def name(self) -> str:
        """The name within a sentence: ``overall survival``, ``PFI``."""
        name = "survival" if self.key is None else clipped(self.key)
        return name.lower() if _COMMON_NAME.fullmatch(name) and name[1:].islower() else name

    @property
    def clustered(self) -> int:
        """How many could have been tested: one sample of each patient. 0 in a second cohort."""
        if self.folder != "evaluation":
            return 0
        notes = self.results.table("dropped.tsv")
        clusters = self.results.clusters(self.results.lead)
        return len(clusters.drop(notes["item"][notes["reason"].str.startswith(COUNTS_ONCE)], errors="ignore"))

    def file(self, stem: str) -> str:
        """The name of a table within the study's folder."""
        return f"{self.folder}/{stem}.tsv"

    def rows(self, stem: str, *, every_method: bool = False) -> pd.DataFrame:
        """Its rows of a table."""
        table = (self.results.table if every_method else self.results.of_lead)(self.file(stem))
        return table[table["end_point"].astype(str) == self.key] if "end_point" in table else table

    def model(self, name: str) -> pd.Series | None:
        """The row of a Cox model, if there is one."""
        models = self.rows("cox_models")
        return next((row for _, row in models.iterrows() if row["model"] == name), None)

    def ratios(self, model: str | None = None) -> pd.DataFrame:
        """The hazard ratios, those of a number for its round ``step``. ``label`` names each."""
        if (terms := self.rows("cox")).empty:
            return terms
        terms = terms[terms["term"].ne(ALL_CLUSTERS) & (terms["model"].eq(model) | (model is None))]
        steps = terms["step"].fillna(1)
        per = (
            terms["step"]
            .map(", per {:,g}".format, na_action="ignore")
            .astype(object)
            .where(terms["step"].notna(), "")
        )
        ratios = hazard_ratio(steps * terms["coefficient"], steps * terms["standard_error"])
        return terms.assign(label=terms["term"] + per, **ratios)


def outcomes(results: Results, folder: str = "evaluation") -> list[Outcome]:
    """The end points that were tested; the first leads."""
    if not results.methods or (tests := results.of_lead(f"{folder}/log_rank.tsv")).empty:
        return []
    if "end_point" not in tests:
        return [Outcome(results, folder, None, "")]
    units = tests["unit"].astype(object).map(clipped, na_action="ignore")
    return [
        Outcome(results, folder, str(key), unit if isinstance(unit, str) else "")
        for key, unit in zip(tests["end_point"], units, strict=True)
    ]


def ratio_text(row: pd.Series, lead: str = "") -> str:
    """``1.52 (1.10 to 2.11)``, or why there is no hazard ratio; `lead` opens the bracket."""
    if pd.isna(row["hazard_ratio"]):
        return "no events" if row["note"] == "no events" else "not estimable"
    ratio, lower, upper = (_ratio(row[name]) for name in ("hazard_ratio", "lower", "upper"))
    return f"{ratio} ({lead}{lower} to {upper})"


def _ratio(value: float) -> str:
    if not 0.001 <= value <= 1000:
        return "< 0.001" if value < 1 else "> 1,000"
    return f"{value:.{3 if value < 0.1 else 2 if value < 10 else 1 if value < 100 else 0}f}"
