"""Snakemake for ``omicweave run``: the terminal shows stages, warnings and errors. Its log file stays whole.

Its plugins for logging must be installed as packages of their own, so this replaces its handler instead.
"""

import logging
import re
from typing import Any

from snakemake import cli
from snakemake.common import NOTHING_TO_BE_DONE_MSG
from snakemake.logging import LoggerManager
from snakemake_interface_logger_plugins.common import LogEvent

from omicweave.workflow.job import paragraph
from omicweave.workflow.progress import Progress, say

# That a job failed is said by its stage's line, and why at the end of the run.
_REPEATS = ("CalledProcessError", "job execution failed", "At least one job", "Error in group")


class _Stages(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self._progress: Progress | None = None

    def emit(self, record: Any) -> None:
        event, text = getattr(record, "event", None), record.getMessage()
        if event == LogEvent.RUN_INFO:
            self._progress = self._progress or Progress(record.stats)
        elif self._progress and event == LogEvent.JOB_INFO:
            self._progress.started(record.jobid, record.rule_name)
        elif self._progress and event == LogEvent.JOB_FINISHED:
            self._progress.finished(record.job_id)
        elif self._progress and event == LogEvent.JOB_ERROR:
            logs = [str(log).removesuffix(" (check log file(s) for error details)") for log in record.log]
            self._progress.failed(record.jobid, "; ".join(filter(None, [record.rule_msg, *logs])))
        elif target := re.match(r"MissingRuleException:\s+No rule to produce (.*) \(if", text):
            say(paragraph(f"There is no study, rule or result named {target[1]!r}. Check its spelling."))
        elif text == NOTHING_TO_BE_DONE_MSG or (
            record.levelno >= logging.WARNING and not any(words in text for words in _REPEATS)
        ):
            say(text)


def _print(text: object, **options: Any) -> None:
    """Snakemake names its profiles before it has a log."""
    if not str(text).endswith("for setting default command line arguments."):
        print(text, **options)


LoggerManager._default_streamhandler, cli.print = lambda manager: _Stages(), _print
cli.main()
