# The studies of this run, and what the rules ask about them.

import re
import sys
from functools import partial
from pathlib import Path

ROOT = Path(str(workflow.current_basedir)).parent
sys.path.insert(0, str(ROOT / "scripts"))

from omicweave.comparison.routes import ROUTES, leading_first
from omicweave.fusion.registry import METHODS, SINGLE_VIEWS
from omicweave.workflow.config import load_studies
from omicweave.workflow.config_file import check_config_file
from omicweave.workflow.digest import code_digest
from omicweave.workflow.inputs import UserFiles
from omicweave.workflow.job import ending_on_fault
from omicweave.workflow.plan import INDEX, SCORECARD, WORKFLOW_FIGURE, Plan, report_of
from omicweave.workflow.resources import reading_needs, step_needs
from omicweave.workflow.run import supervise
from snakemake_internals import Engine

with ending_on_fault():
    ENGINE = Engine(workflow)
    for file in ENGINE.config_files:
        check_config_file(Path(file))
    STUDIES = load_studies(config or ENGINE.given_config, ROOT / "config", is_shared=ENGINE.is_imported)
PLAN = Plan(STUDIES, ENGINE.is_target)
USER_FILES = UserFiles(PLAN, ENGINE.can_make, ENGINE.wildcards_of)
ENGINE.supervise(partial(supervise, PLAN, USER_FILES))


def one_of(names):
    """A constraint on a wildcard. With no names it matches nothing."""
    return "|".join(map(re.escape, names)) or "(?!)"


wildcard_constraints:
    study=one_of(STUDIES.settings),
    entry="[A-Za-z0-9_-]+",
    cohort="[A-Za-z0-9_-]+",
    route=one_of(ROUTES),
    method=one_of([*METHODS, SINGLE_VIEWS]),


def of_job(function):
    """Call a function with the job's wildcards, in their order."""
    return lambda wildcards: function(*wildcards)


def settings(*keys):
    """Only these settings of a study, so that a change to another does not rerun the job."""
    return lambda wildcards: PLAN.settings(wildcards.study, *keys)


def files(patterns):
    """The files behind a job's paths and globs."""
    return lambda wildcards: USER_FILES.inputs(wildcards.study, patterns(*wildcards))


def stamps(patterns):
    """Changes whenever one of those files does, and so reruns the job."""
    return lambda wildcards: USER_FILES.stamps(wildcards.study, patterns(*wildcards))


def code(script, *modules):
    """Changes whenever library code that the job reaches does, and so reruns it."""
    return code_digest(ROOT / "scripts" / script, *modules)


def reading(*patterns):
    """The needs of a job that reads these files."""
    return lambda wildcards: reading_needs(path for of in patterns for path in of(*wildcards))


def building(kind):
    """The needs of building an entry's trees or networks, which preprocessing has sized."""
    return step(kind, "results/{study}/preprocessed/{entry}/needs.tsv")


def step(name, table="results/{study}/needs.tsv"):
    """The needs of an analysis, which aligning has sized."""
    return lambda wildcards: step_needs(Path(table.format(**wildcards)), name.format(**wildcards))


def threads_for(needs):
    return lambda wildcards: needs(wildcards).threads


def memory_for(needs):
    return lambda wildcards, attempt: needs(wildcards).memory(attempt)


def runtime_for(needs):
    return lambda wildcards, attempt: needs(wildcards).runtime(attempt)


def growing(amount):
    """A fixed need, doubled at each new attempt."""
    return lambda wildcards, attempt: amount * 2 ** (attempt - 1)
