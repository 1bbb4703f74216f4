"""A study small enough to run through the real workflow many times."""

import re

import yaml

from cohorts import cohort

CONFIG = ("--configfile", "study.yaml")
VIEWS = {name: {"path": f"{name}.csv", "entities": "rows"} for name in ("a", "b")}


def write_tables(folder, **options):
    views, classes = cohort(**{"sizes": (10, 10), "features": 6, "effect": 3} | options)
    for name, table in (views | {"labels": classes.to_frame("kind")}).items():
        table.round(3).rename_axis("id").to_csv(folder / f"{name}.csv")


def study(**changes):
    """Two tables fused by weave, and nothing else."""
    return {"views": VIEWS, "clusters": 2, "stability": 0, "compare": {"routes": []}} | changes


def configure(folder, **studies):
    (folder / "study.yaml").write_text(yaml.safe_dump({"studies": studies}))


def contents(folder):
    """Every file that is not hidden, by its path in the folder."""
    files = {path.relative_to(folder): path for path in folder.rglob("*") if path.is_file()}
    return {name.as_posix(): path.read_bytes() for name, path in files.items() if "/." not in f"/{name}"}


def fault(said):
    """The last error that a run printed, on one line."""
    assert "Traceback" not in said
    return " ".join(said.rpartition("\nError: ")[2].split())


def planned(said):
    """The jobs that a run printed: each rule, with its entry, method or route if it has one."""
    jobs = set()
    for rule, details in re.findall(r"^(?:local)?rule (\w+):\n((?:    .*\n)*)", said, re.MULTILINE):
        jobs.add(" ".join([rule, *re.findall(r"\b(?:entry|method|route)=([\w-]+)", details)]))
    return jobs
