"""Asking GDC about a cohort's patients: survival and the usual clinical variables."""

import re
from typing import Any

import numpy as np
import pandas as pd

from omicweave.sources.gdc.api import Hit, queries, search
from omicweave.sources.http.client import Client
from omicweave.sources.registry import Settings

SURVIVAL = ["os_months", "os_status"]
_COLUMNS = ["patient", "age", "sex", "race", "stage", "grade", "histology", "primary_site", *SURVIVAL]
_YEAR = 365.25
_UNKNOWN = re.compile("(?i)not (?:reported|allowed to collect|applicable)|unknown|unspecified|GX|")
# Each disease has its own system. Pathological stages come before clinical ones.
_STAGES = (
    *(f"{system}_pathologic_stage" for system in ("ajcc", "uicc", "ensat", "ann_arbor")),
    *("figo_stage", "masaoka_stage", "iss_stage"),
    *(f"{system}_clinical_stage" for system in ("ajcc", "uicc", "ann_arbor")),
)
_MAIN_STAGE = re.compile("(?:Stage )?(IV|I{1,3}|0)")


def list_cases(client: Client, settings: Settings) -> pd.DataFrame:
    """One row for each patient of the projects, with ages in years and overall survival in months."""
    # Whole groups of fields are asked for, since GDC renames single ones from release to release.
    asked = {"fields": "case_id,submitter_id,primary_site", "expand": "demographic,diagnoses,follow_ups"}
    rows = [
        _row(hit)
        for project, site in queries(settings)
        for hit in search(client, settings, "case", project, {"cases.primary_site": site}, **asked)
    ]
    return pd.DataFrame(rows, columns=_COLUMNS).drop_duplicates("patient").set_index("patient").sort_index()


def _row(case: Hit) -> dict[str, Any]:
    person, diagnosis = case.get("demographic") or {}, _main_diagnosis(case.get("diagnoses") or [])
    stages = (_MAIN_STAGE.match(diagnosis.get(system) or "") for system in _STAGES)
    days, status = _survival(case, person)
    return {
        "patient": case.get("submitter_id") or case["id"],
        "age": _age(person, diagnosis),
        "sex": _known(person.get("sex_at_birth")) or _known(person.get("gender")),
        "race": _known(person.get("race")),
        "stage": next((stage[1] for stage in stages if stage), None),
        "grade": _known(diagnosis.get("tumor_grade")),
        "histology": _known(diagnosis.get("primary_diagnosis")),
        "primary_site": _known(case.get("primary_site")),
        "os_months": np.nan if days is None else days * 12 / _YEAR,
        "os_status": status,
    }


def _main_diagnosis(diagnoses: list[Hit]) -> Hit:
    """That of the project's disease, among earlier cancers and metastases; none if GDC does not tell."""
    flags = [str(own.get("diagnosis_is_primary_disease")).lower() for own in diagnoses]
    left = [own for own, flag in zip(diagnoses, flags, strict=True) if flag == "true"] or [
        own for own, flag in zip(diagnoses, flags, strict=True) if flag != "false"
    ]
    if len(left) > 1:
        left = [own for own in left if str(own.get("classification_of_tumor")).lower() == "primary"]
    return left[0] if len(left) == 1 else {}


def _age(person: Hit, diagnosis: Hit) -> float | None:
    if (days := diagnosis.get("age_at_diagnosis")) is None and person.get("days_to_birth") is not None:
        days = -person["days_to_birth"]
    return person.get("age_at_index") if days is None else round(days / _YEAR, 1)


def _survival(case: Hit, person: Hit) -> tuple[float | None, int | None]:
    """The days to death, or to the last sign of life, which releases have kept in either of two places."""
    status = str(person.get("vital_status")).lower()
    if status == "dead":
        return person.get("days_to_death"), 1
    seen = [own.get("days_to_last_follow_up") for own in case.get("diagnoses") or ()]
    seen += [own.get("days_to_follow_up") for own in case.get("follow_ups") or ()]
    last = max((days for days in seen if days is not None), default=None)
    return (last, 0) if status == "alive" else (None, None)


def _known(value: str | None) -> str | None:
    return None if _UNKNOWN.fullmatch(value or "") else value
