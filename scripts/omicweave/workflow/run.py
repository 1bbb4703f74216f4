"""What happens around the jobs of a run: the lock, the care of earlier results, and the last words."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from filelock import Timeout

from omicweave.errors import InputError
from omicweave.io.locks import hold
from omicweave.workflow.inputs import UserFiles
from omicweave.workflow.job import ending_on_fault, faults_since, paragraph
from omicweave.workflow.migration import migrate
from omicweave.workflow.outdated import INHERITED, OUTDATED, RESULTS, discard_replaced, set_aside
from omicweave.workflow.ownership import Output, recorded_outputs, refuse_to
from omicweave.workflow.plan import Plan, report_of
from omicweave.workflow.progress import say

_LOCK = Path(".snakemake", "omicweave.lock")


@dataclass(frozen=True)
class JobFiles:
    """The outputs and logs of the jobs that are about to run."""

    files: set[Path]
    folders: set[Path]
    logs: set[Path]
    wanted: set[Path]
    """The outputs of all jobs behind the targets, whether they are up to date or not."""

    def reused(self) -> set[Path]:
        """The outputs that stay as they are, in the studies that have a job to run."""
        remade = self.files | self.folders
        studies = {path.parts[:2] for path in remade}
        return {path for path in self.wanted - remade if path.parts[:2] in studies}


def supervise(plan: Plan, user_files: UserFiles, due: JobFiles, run_jobs: Callable[[], bool]) -> bool:
    """Call `run_jobs`, which says whether all succeeded, and return what it says."""
    started, inputs = time.time(), user_files.resolved()
    # A study's report comes after all else, so such a run covers the study.
    studies = [RESULTS / name for name in plan.studies.settings if Path(report_of(name)) in due.files]
    with ExitStack() as stack:
        with ending_on_fault():
            try:
                stack.enter_context(hold(_LOCK, wait=False))
            except Timeout:
                raise InputError(
                    f"Another run is at work in {Path.cwd()}. Wait until it ends, or run in another folder."
                ) from None
            migrate(RESULTS)
            # Later results would pass an edit off as a method's own.
            refuse_to("build on", (file for path in due.reused() for file in Output(path).edited))
            unasked = {path for folder in studies for path in recorded_outputs(folder)} - due.wanted
            if set_aside(due.files, due.folders, unasked, inputs):
                say(f"Results without checksums are kept in {INHERITED}/. Delete it when you like.")
        succeeded = run_jobs()
        finished = [folder for folder in studies if Path(report_of(folder.name)).exists()]
        shared = [path for path in due.files | due.folders if path.parent == RESULTS and succeeded]
        discard_replaced([*finished, *shared], inputs)
    if succeeded:
        say(plan.closing_words())
        return True
    if kept := [f"{OUTDATED / folder.name}/" for folder in studies if (OUTDATED / folder.name).exists()]:
        say(f"The earlier results are kept in {', '.join(kept)}.")
    for fault in faults_since(started, due.logs):
        say(paragraph(fault))
    return False
