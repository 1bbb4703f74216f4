"""The threads, memory and time that a job asks for, from the size of its input."""

import csv
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from omicweave.evaluate.effort import subsample_count
from omicweave.fusion.registry import method_named
from omicweave.io.containers.sizes import preparing_bytes
from omicweave.workflow.inputs import files_behind

# A Python process with its libraries loaded, before any data.
_BASE_MEGABYTES = 1000
_BASE_MINUTES = 10
# Small jobs run on one thread, side by side. That is quicker, and repeats to the last digit.
_SMALL_MEGABYTES = 500
_THREADS = 8
# Memory for each byte of a file as it is unpacked, parsed, aligned and transformed.
_GROWTH = {".gz": 40, ".h5ad": 20, ".h5mu": 20, ".h5": 20, ".parquet": 20, ".xlsx": 40, ".npz": 4}
_GROWTH_OF_TEXT = 12
_GROWTH_OF_FEATURES = 1.1  # the genes behind a table's axes are only held
# The seconds of one core that a subsample takes at least, and the megabytes of its own, or of reading the
# study's files, that add one more. Its entities are capped, and with them what large files can add.
_SUBSAMPLE_SECONDS, _HELD_PER_SECOND, _READ_PER_SECOND, _MOST_ADDED = 0.04, 250, 2000, 2
# The seconds of such work that are worth a thread, and a job.
_WORTH_A_THREAD, _WORTH_A_JOB = 1.5, 30
_MOST_PARTS = 16


@dataclass(frozen=True)
class Needs:
    """What a job that holds this much data asks for. Each new attempt doubles memory and time."""

    megabytes: float
    subsamples: int = 0
    subsample_megabytes: float = 0
    """What each thread holds while it clusters one."""

    @property
    def threads(self) -> int:
        if self.megabytes >= _SMALL_MEGABYTES:
            return _THREADS
        return max(min(int(self._resampling_seconds / _WORTH_A_THREAD), self.subsamples, _THREADS), 1)

    def memory(self, attempt: int) -> int:
        """Megabytes."""
        held = self.megabytes + min(self.threads, self.subsamples) * self.subsample_megabytes
        return math.ceil(_BASE_MEGABYTES + 1.25 * held) * 2 ** (attempt - 1)

    def runtime(self, attempt: int) -> int:
        """Minutes."""
        return math.ceil(_BASE_MINUTES + self.megabytes / 25 + self._resampling_seconds // 60) * 2 ** (
            attempt - 1
        )

    @property
    def _resampling_seconds(self) -> float:
        return self.subsamples * (_SUBSAMPLE_SECONDS + self.subsample_megabytes / _HELD_PER_SECOND)


def reading_needs(patterns: Iterable[str]) -> Needs:
    """For reading the files of these paths and globs, as far as they exist yet."""
    return Needs(sum(_read_bytes(file) for pattern in patterns for file in files_behind(pattern)) / 1e6)


def _read_bytes(file: Path) -> float:
    growth = _GROWTH_OF_FEATURES if file.name == "features.npz" else _GROWTH.get(file.suffix, _GROWTH_OF_TEXT)
    return preparing_bytes(file) or file.stat().st_size * growth


def step_needs(table: Path, step: str) -> Needs:
    """For a step, from the ``needs.tsv`` that an earlier job wrote; the least, until then."""
    if not table.exists():
        return Needs(0)
    with table.open(encoding="utf-8") as file:
        sizes = {row["step"]: float(row["megabytes"]) for row in csv.DictReader(file, delimiter="\t")}
    return Needs(sizes.get(step, 0))


def fusion_needs(table: Path, method: str, subsamples: int) -> Needs:
    """For a job of a method that clusters this many subsamples."""
    needs = step_needs(table, f"fusion/{method}")
    if not subsamples or method_named(method).can_use_gpu:  # it takes them one by one
        return needs
    each = step_needs(table, f"subsample/{method}").megabytes
    return replace(needs, subsamples=subsamples, subsample_megabytes=each)


def subsample_parts(settings: Mapping[str, Any], method: str, patterns: Iterable[str]) -> int:
    """How many jobs share a fusion's subsamples; 0 if its own job takes them all.

    The jobs are planned before any runs, so this goes by the size of the files behind `patterns`.
    """
    count = subsample_count(settings, method)
    if not count or method_named(method).can_use_gpu:
        return 0
    each = _SUBSAMPLE_SECONDS + min(reading_needs(patterns).megabytes / _READ_PER_SECOND, _MOST_ADDED)
    parts = min(int(count * each / _WORTH_A_JOB), _MOST_PARTS)
    return parts if parts > 1 else 0
