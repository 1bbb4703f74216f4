"""All that the workflow takes from Snakemake beyond its documented interface.

These names may change in any release, so pyproject.toml has a ceiling on the version. Handlers such as
``onstart`` would not serve: a module's are ignored, a user's own replace ours, and ``--no-hooks`` skips them.
"""

import os
import re
import signal
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from snakemake.dag import DAG
from snakemake.io import _IOFile
from snakemake.scheduling.job_scheduler import JobScheduler
from snakemake.script import PythonScript
from snakemake.settings.enums import RerunTrigger

from omicweave.errors import InputError
from omicweave.workflow.forks import ForkServer, fork_server
from omicweave.workflow.job import note_kill, spare_the_collector
from omicweave.workflow.migration import refine_record
from omicweave.workflow.ownership import Output, is_incomplete
from omicweave.workflow.run import JobFiles

_SCRIPTS = Path(__file__).resolve().parent
_RULES = _SCRIPTS.with_name("rules")
_SERVERS: list[ForkServer] = []


class Engine:
    """The Snakemake run that is reading our Snakefile: on its own, included, or as a module."""

    def __init__(self, workflow: Any) -> None:
        spare_the_collector()
        self._workflow, self._modifier = workflow, workflow.modifier
        self.is_imported = Path(workflow.main_snakefile).resolve() != _RULES.with_name("Snakefile")
        self.config_files = [] if self.is_imported else workflow.overwrite_configfiles
        self.given_config = workflow.config_settings.overwrite_config
        """That of the command line, which a module sees only if it is passed on."""
        if self._modifier.modify_path("results/index.html", "output") != "results/index.html":
            raise InputError("omicweave writes to results/, and takes no prefix. Remove it from the module.")

    def has_rule(self, name: str) -> bool:
        """Whether a rule has this name already."""
        return self._workflow.is_rule(self._modifier.modify_rulename(name))

    def is_target(self, rule: str) -> bool:
        """Whether the command line names one of our rules, which a module may have renamed."""
        return self._modifier.modify_rulename(rule) in self._workflow.dag_settings.targets

    def can_make(self, path: str) -> bool:
        """Whether a rule of the user's own has this output."""
        return any(rule.is_producer(path) for rule in self._workflow.rules if not _is_ours(rule))

    def wildcards_of(self, path: Path) -> dict[str, str] | None:
        """The wildcards of the job of ours that would write a path, or the folder it is in; else None."""
        outputs = (output for rule in self._workflow.rules if _is_ours(rule) for output in rule.output)
        matches = (output.match(str(part)) for output in outputs for part in (path, *path.parents))
        return next((match.groupdict() for match in matches if match), None)

    def supervise(self, supervisor: Callable[[JobFiles, Callable[[], bool]], bool]) -> None:
        """Have the jobs of a real run started by `supervisor`."""
        self._workflow.omicweave_supervisor = supervisor


def _is_ours(rule: Any) -> bool:
    return rule is not None and Path(str(rule.basedir)).resolve() == _RULES


def _outputs(jobs: Iterable[Any]) -> list[Any]:
    return [output for job in jobs if _is_ours(job.rule) for output in job.output]


def _schedule(scheduler: Any, schedule: Callable[[Any], bool] = JobScheduler.schedule) -> bool:
    workflow = scheduler.workflow
    due = list(workflow.dag.needrun_jobs())
    outputs = _outputs(due)
    if workflow.dryrun or workflow.touch or not workflow.is_main_process or not outputs:
        return schedule(scheduler)
    files = JobFiles(
        files={Path(output) for output in outputs if not output.is_directory},
        folders={Path(output) for output in outputs if output.is_directory},
        logs={Path(log) for job in due if _is_ours(job.rule) for log in job.log},
        wanted=set(map(Path, _outputs(workflow.dag.jobs))),
    )
    with _forking(workflow.local_exec and len(due) > 1):
        return workflow.omicweave_supervisor(files, lambda: schedule(scheduler))


@contextmanager
def _forking(is_worth_it: bool) -> Iterator[None]:
    if not is_worth_it or sys.platform != "linux":  # elsewhere, system libraries do not survive a fork
        yield
        return
    with fork_server() as server:
        _SERVERS.append(server)
        try:
            yield
        finally:
            _SERVERS.remove(server)


def _execute(script: Any, fname: str, edit: bool = False, execute: Any = PythonScript.execute_script) -> None:
    """Fork a job of ours, unless it has an environment of its own or is being measured."""
    apart = (
        script.conda_env,
        script.container_img,
        script.env_modules,
        script.shadow_dir,
        script.bench_record,
    )
    if (
        not _SERVERS
        or any(apart)
        or not script.is_local
        or Path(script.local_path).resolve().parent != _SCRIPTS
    ):
        execute(script, fname, edit)
        return
    modules = re.findall(r"^\s*from ((?:omicweave|snakemake)\S*) import", script.source, re.MULTILINE)
    variables = {"TMPDIR": folder} if (folder := script.resources.get("tmpdir")) else {}
    if status := _SERVERS[-1].run(fname, ["snakemake.logging", *modules], script.threads, variables):
        if status == -signal.SIGKILL:
            note_kill(script.log[0])
        raise subprocess.CalledProcessError(status, script.local_path)


async def _remove(file: Any, *arguments: Any, remove: Any = _IOFile.remove, **options: Any) -> None:
    """Snakemake empties an output before its job, after a failure, and on request. Spare what is not ours."""
    if _is_ours(file.rule) and not file.endswith(".log"):
        refine_record(Path(file).parent)  # --delete-all-output is no run, so nothing has been migrated
        Output(Path(file)).discard()
    else:
        await remove(file, *arguments, **options)


def _walk(dag: Any, direction: Any, *jobs: Any, walk: Any = DAG.bfs, **options: Any) -> Iterator[Any]:
    """Snakemake looks for no changes downstream of a due job, even in those that ``ancient`` then spares."""
    if direction is dag.depending:
        direction = {
            job: {
                later: files
                for later, files in direction[job].items()
                if not (_is_ours(later.rule) and all(file.is_ancient for file in files))
            }
            for job in walk(dag, direction, *jobs)
        }
    return walk(dag, direction, *jobs, **options)


def _is_stale(job: Any, workflow: Any) -> bool:
    """Snakemake takes a result for current if part of it is gone, or if it has lost the job's settings."""
    outputs = list(map(Path, job.output))
    if any(map(is_incomplete, outputs)):
        return True
    follows_settings = RerunTrigger.PARAMS in workflow.rerun_triggers
    return follows_settings and any(map(Path.exists, outputs)) and not workflow.persistence.has_metadata(job)


async def _find_due(dag: Any, *arguments: Any, find: Any = DAG.update_needrun, **options: Any) -> None:
    if dag.workflow.is_main_process:
        waiting = (job for job in dag.jobs if _is_ours(job.rule) and not dag.finished(job))
        dag.forcefiles.update(_outputs(job for job in waiting if _is_stale(job, dag.workflow)))
    await find(dag, *arguments, **options)


DAG.bfs = _walk
DAG.update_needrun = _find_due
JobScheduler.schedule = _schedule
PythonScript.execute_script = _execute
_IOFile.remove = _remove

# Jobs import the library that lies beside the workflow, whatever other copy is installed.
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(_SCRIPTS), os.environ.get("PYTHONPATH")]))
