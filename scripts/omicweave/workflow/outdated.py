"""Results about to be replaced are set aside: a failed run leaves none that look current, and loses none."""

import os
from collections.abc import Collection
from itertools import count
from pathlib import Path

from omicweave.errors import InputError, some
from omicweave.workflow.ownership import Output, recorded_outputs, refuse_to

RESULTS = Path("results")
OUTDATED = RESULTS / "outdated"
INHERITED = RESULTS / "from-0.1.0"
"""Where results without checksums go. They may have been edited, so they stay until the user removes them."""


def set_aside(
    files: Collection[Path], folders: Collection[Path], unasked: Collection[Path], inputs: Collection[Path]
) -> bool:
    """Move earlier results out of a run's way, or stop before moving any. Say whether some were inherited.

    Parameters
    ----------
    files, folders
        The outputs that the run will write. A file may lie in one of the folders.
    unasked
        Outputs that the settings no longer ask for. What was edited of them stays where it is.
    inputs
        The resolved paths of the files that the config names, which never move.
    """
    replaced = [Output(path) for path in (*folders, *files) if path.parent not in folders]
    refuse_to(
        "replace",
        [
            *(file for output in replaced for file in output.edited),
            *(file for output in replaced for file in output.foreign if file in files or file in folders),
            *(file for file in files if file.is_dir()),
        ],
    )
    own = [file for output in replaced for file in (*output.unchanged, *output.inherited)]
    if needed := [file for file in own if file.resolve() in inputs]:
        raise InputError(
            f"This run would replace {some(needed)}, which the config names as an input. Copy it out of "
            f"{RESULTS}/, and name the copy."
        )
    outputs = [*replaced, *map(Output, unasked)]
    for output in outputs:
        moving = [file for file in (*output.unchanged, *output.inherited) if file.resolve() not in inputs]
        if moving and output.path.is_relative_to(RESULTS):
            # A folder counts as whole while the files that its rule names are there, so those go first.
            moving.sort(key=lambda file: file not in files)
            home = INHERITED if output.inherited else OUTDATED
            output.move(moving, _free_place(home / output.path.relative_to(RESULTS)))
        elif not moving:
            output.discard(spared=inputs)  # its record, if the files have gone
    return any(output.inherited for output in outputs)


def _free_place(path: Path) -> Path:
    """The path or, if it is taken, the same with a number. The last good result came first, and keeps it."""
    places = (path.with_name(f"{path.name}.{number}") if number > 1 else path for number in count(1))
    return next(place for place in places if not os.path.lexists(place))


def discard_replaced(remade: Collection[Path], inputs: Collection[Path]) -> None:
    """Remove what was set aside of these studies' folders and other entries of ``results/``."""
    names = {path.name for path in remade}
    for output in recorded_outputs(OUTDATED):
        entry = output.relative_to(OUTDATED).parts[0]
        stem, _, number = entry.rpartition(".")
        if entry in names or (number.isdigit() and stem in names):
            Output(output).discard(spared=inputs)
