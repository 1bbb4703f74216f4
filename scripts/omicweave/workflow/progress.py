"""A run's progress as the terminal shows it: a line for each stage, and a bar while it works."""

import sys
import time
from collections import Counter
from collections.abc import Mapping

from tqdm import tqdm

STAGES = {
    "Getting the data": ("download_files", "make_data"),
    "Reading and preparing the views": ("orient_tables", "preprocess", "remove_batches"),
    "Building trees and networks": ("build_tree", "graphical_lasso"),
    "Matching by ID": ("align_views",),
    "Comparing the views": ("compare_views", "collect_groups"),
    "Clustering": ("fuse_views", "fuse_whole", "cluster_subsamples"),
    "Describing the clusters": ("evaluate_clusters", "describe_clusters", "enrich_pathways"),
    "Testing survival and clinical data": ("analyse_survival", "tabulate_clinical"),
    "Assigning other samples": ("predict_clusters", "validate_cohort"),
    "Drawing the figures": ("draw_figures", "draw_workflow"),
    "Writing the report": ("export_study", "write_report", "score_reproduction", "write_index"),
}
"""Each stage's rules."""
_STAGE_OF = {rule: stage for stage, rules in STAGES.items() for rule in rules}


class Progress:
    """Follows the jobs of a run, given how many of each rule are due. Other rules are passed over."""

    def __init__(self, due: Mapping[str, int]) -> None:
        self._left = Counter(_STAGE_OF[rule] for rule in Counter(due).elements() if rule in _STAGE_OF)
        self._running: dict[int, str] = {}
        self._start = time.monotonic()
        shape = "{bar:20} {n}/{total} {elapsed} {desc}"
        self._bar = tqdm(total=self._left.total(), bar_format=shape, leave=False, disable=None, mininterval=0)

    def started(self, job: int, rule: str) -> None:
        """Show the job's stage on the bar."""
        if rule in _STAGE_OF:
            self._running[job] = _STAGE_OF[rule]
            self._show()

    def finished(self, job: int) -> None:
        """Write a line if the job was the last of its stage."""
        if stage := self._running.pop(job, None):
            self._left[stage] -= 1
            self._bar.update()
            if not self._left[stage]:
                self._write(f"{stage}: done")
            self._show()

    def failed(self, job: int, details: str) -> None:
        """Write a line at once, since the other studies may go on for long."""
        if stage := self._running.pop(job, None):
            self._write(f"{stage}: FAILED ({details})")
            self._show()

    def _write(self, text: str) -> None:
        say(f"{tqdm.format_interval(time.monotonic() - self._start)}  {text}")

    def _show(self) -> None:
        self._bar.set_description_str(", ".join(dict.fromkeys(self._running.values())))
        if not self._left.total():
            self._bar.close()


def say(text: str) -> None:
    """Write to the terminal, above the bar if there is one."""
    tqdm.write(text, sys.stderr)
