"""Draw the figures of a study from its result tables."""

import multiprocessing
import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import fontTools.subset  # noqa: F401 - these three load before any fork, once for all jobs
import pandas as pd
from matplotlib.backends import backend_pdf, backend_svg  # noqa: F401
from threadpoolctl import threadpool_limits

from omicweave.io.results import write_table
from omicweave.report.figures.figure import StudyFigure
from omicweave.report.figures.listing import study_figures
from omicweave.report.results import Results


def draw_figures(
    study_folder: Path,
    figures_folder: Path,
    settings: Mapping[str, Any],
    extra: Iterable[StudyFigure] = (),
    threads: int = 1,
) -> None:
    """Write each figure that the study's results allow as PDF, SVG and PNG, and last ``captions.tsv``.

    The `extra` figures come first, and stand in for the general ones that they replace.
    """
    figures = study_figures(Results(study_folder, settings), extra)
    with threadpool_limits(1):  # so that no digit of a layout depends on the threads
        captions = _save(figures[:1], figures_folder)  # readies the fonts, for all processes
        captions |= _save_side_by_side(figures[1:], figures_folder, threads)
    rows = [(figure.name, figure.section, figure.title, captions[figure.name]) for figure in figures]
    columns = ["figure", "section", "title", "caption"]
    write_table(pd.DataFrame(rows, columns=columns), figures_folder / "captions.tsv")


def _save(figures: Sequence[StudyFigure], folder: Path) -> dict[str, str]:
    return {figure.name: figure.save(folder) for figure in figures}


def _save_side_by_side(figures: Sequence[StudyFigure], folder: Path, threads: int) -> dict[str, str]:
    """Deal the figures out to forked processes, which is safe on Linux alone."""
    count, helpers = min(threads, len(figures)) if sys.platform == "linux" else 1, []

    def save_and_send(share: Sequence[StudyFigure], pipe: Connection) -> None:
        with suppress(Exception):
            pipe.send(_save(share, folder))

    for first in range(1, count):
        answer, pipe = multiprocessing.Pipe(duplex=False)
        fork = multiprocessing.get_context("fork")
        helper = fork.Process(target=save_and_send, args=(figures[first::count], pipe))
        helper.start()
        pipe.close()
        helpers.append((helper, answer))
    captions: dict[str, str] = {}
    try:
        captions |= _save(figures[:: max(count, 1)], folder)
    finally:
        for helper, answer in helpers:
            with answer, suppress(EOFError):
                captions |= answer.recv()
            helper.join()
    # What a helper failed at is drawn here, which raises its error where the job can report it.
    return captions | _save([figure for figure in figures if figure.name not in captions], folder)
