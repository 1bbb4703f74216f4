"""Views from users' files."""

import warnings
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import product, repeat
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from omicweave.errors import InputError, some
from omicweave.io.files import expand, without_gz
from omicweave.io.format import Opened
from omicweave.io.formats import layout_name, open_file
from omicweave.io.guess.orientation import orient
from omicweave.io.layouts.samples import join_samples
from omicweave.io.options import OPTION_NAMES, InputFile, Options
from omicweave.io.tables.columns import NO_FEATURE, to_table
from omicweave.io.tables.grid import Grid
from omicweave.ledger import Ledger
from omicweave.limits import within_memory
from omicweave.views.feature_names import match_features
from omicweave.views.kinds import View, ids_of
from omicweave.views.sparse_table import SparseTable


def read(path: str | Path, kind: str | None = None, **options: Any) -> View:
    """Read a file that holds one view.

    Parameters
    ----------
    path
        A table, matrix, edge list, tree, GraphML, SIF or AnnData file.
    kind
        ``"table"``, ``"tree"``, ``"network"``, ``"distance"`` or ``"kernel"``; by default the file decides.
    **options
        ``entities``, ``id_column``, ``decimal``, ``missing_values``, ``categorical``, ``sheet``,
        ``layer``, ``modality``, ``weights`` and ``directed``, as docs/inputs.md describes them.

    Returns
    -------
    A DataFrame with entities in rows, or a Tree, Network, Distances or Kernel.

    Examples
    --------
    >>> import omicweave as ow
    >>> from pathlib import Path
    >>> _ = Path("rna.csv").write_text("gene,s1,s2,s3\\nTP53,5,0,2\\nESR1,1,7,NA\\n")
    >>> ow.read("rna.csv", entities="columns").loc["s2"].to_dict()
    {'TP53': 0.0, 'ESR1': 7.0}
    """
    views = read_views(without_gz(Path(path)).stem, path, kind=kind, **options)
    if len(views) > 1:
        raise InputError(
            f"{path} holds {len(views):,} views ({some(views, 3)}). Use read_views to get them all."
        )
    return next(iter(views.values()))


def read_views(
    name: str,
    path: str | Path,
    *,
    kind: str | None = None,
    ledger: Ledger | None = None,
    known_ids: Iterable[str] = (),
    known_features: Iterable[str] = (),
    sides: Mapping[str, str] | None = None,
    keep_sparse: bool = False,
    **options: Any,
) -> dict[str, View]:
    """Read every view of a file or glob: each tree, layer, modality or file is one.

    One view is called `name`, and several ``name_part``. A table is transposed if its columns are among
    `known_ids` or its rows among `known_features`, or if `sides`, from `orient_tables`, says so. With
    `keep_sparse`, a large sparse matrix stays a `SparseTable`. Other arguments are those of `read`.

    Examples
    --------
    >>> import omicweave as ow
    >>> from pathlib import Path
    >>> _ = Path("genes.nwk").write_text("((a:1,b:1):1,c:2); ((a:1,c:1):1,b:2);")
    >>> ow.read_views("gene", "genes.nwk")
    {'gene_1': Tree(3 leaves), 'gene_2': Tree(3 leaves)}
    """
    entry = InputFile(Path(path), name, Options.of({"kind": kind, **options}), ledger or Ledger())
    opened = open_files(entry)
    grids = {view: item for view, item in opened.items() if isinstance(item, Grid) and not item.side}
    known_ids, features = list(known_ids), list(known_features)
    sides = {**(orient(grids, known_ids) if known_ids else {}), **(sides or {})}
    for view, grid in grids.items():
        if features:
            rows, columns = (len(match_features(features, names)) for names in (grid.rows, grid.columns))
            sides[view] = "columns" if rows > columns else "rows"
        entry.ledger.chose(view, "entities", sides.get(view, "rows"), "file")
        if sides.get(view) == "columns":
            reason = "its column names are the study's IDs"
            grid.file.note("table", [grid.file.path.name], reason, action="transposed")

    def finished(view: str, item: View | Grid) -> View:
        if isinstance(item, Grid):
            return to_table(item, item.side or sides.get(view, "rows"))
        return item.to_frame() if isinstance(item, SparseTable) and not keep_sparse else item

    with within_memory(path):
        views = {view: finished(view, item) for view, item in opened.items()}
    if ledger is None and len(lost := (rows := entry.ledger.to_frame())[rows["reason"] == NO_FEATURE]):
        warnings.warn(
            f"{path}: left out {some(lost['item'])} as classes or summaries. List any feature under "
            "categorical.",
            stacklevel=3,
        )
    return views


def orient_tables(specs: Mapping[str, Mapping[str, Any]], known_ids: Iterable[str] = ()) -> dict[str, str]:
    """For each table of a study that does not say so, whether its entities are ``"rows"`` or ``"columns"``.

    Parameters
    ----------
    specs
        By name, a ``path`` and any reader options; other keys are ignored. An entry that cannot be read is
        passed over, since reading it with `read_views` reports the fault.
    known_ids
        The entities that labels and other annotations name.
    """
    known = set(known_ids)
    grids: dict[str, Grid] = {}
    for name, spec in specs.items():
        with suppress(InputError):
            options = Options.of({key: spec.get(key) for key in OPTION_NAMES})
            for view, item in open_files(InputFile(Path(spec["path"]), name, options)).items():
                if not isinstance(item, Grid):
                    known.update(ids_of(item))
                elif item.side:
                    known.update(item.rows if item.side == "rows" else item.columns)
                else:  # only the names decide, and the values of all tables might not fit in memory
                    grids[view] = replace(item, numbers=np.empty((0, 0)))
    return orient(grids, known)


def open_files(entry: InputFile) -> Opened:
    """The views of a file or glob. Files that each hold one sample in a known layout give one table.

    What the readers chose is recorded in the ledger, and what they chose for the first file in `guessed`.
    """
    paths = expand(entry.path)
    files = [replace(entry, path=path, guessed={}) for path in paths]
    opened: dict[str, View | Grid] = {}
    trial = replace(files[0], ledger=Ledger())
    if len(files) > 1 and layout_name(trial) and one_sample(trial):
        joined = join_samples(entry, (one_sample(file) or _refuse_unlike(file, trial) for file in files))
        found: Iterable[tuple[InputFile, Opened]] = [(trial, {entry.name: joined})]
    else:
        parts = map(InputFile.part, files, _telling_parts(paths), repeat(len(files)))
        found = ((file, open_file(file)) for file in parts)
    for file, views in found:
        if clashes := opened.keys() & views.keys():
            raise InputError(
                f"Two views would both be called {some(sorted(clashes))}. Rename one view or file."
            )
        opened.update(views)
        for view, (setting, value) in product(views, file.guessed.items()):
            entry.ledger.chose(view, setting, value, "file")
    entry.guessed.update(files[0].guessed)
    return opened


def one_sample(file: InputFile) -> Grid | None:
    """The file's grid with the entities in columns, if its layout gives it a single one."""
    grid, *others = open_file(file).values()
    if others or not isinstance(grid, Grid) or not grid.usual_side:
        return None
    grid = grid.transposed() if grid.usual_side == "rows" else grid
    return grid if len(grid.columns) == 1 else None


def _refuse_unlike(file: InputFile, first: InputFile) -> NoReturn:
    raise InputError(
        f"{file} does not hold one sample, as {first} does. Narrow the pattern to the samples' files."
    )


def _telling_parts(paths: list[Path]) -> list[str]:
    """For each file, the least of its path that tells it from the others."""
    pieces = [(*path.parent.parts, without_gz(path).stem, path.name) for path in paths]
    differing = [
        place for place in range(2, min(map(len, pieces)) + 1) if len({p[-place] for p in pieces}) > 1
    ]
    parts = ["_".join(piece[-place] for place in reversed(differing)) for piece in pieces]
    return parts if len(set(parts)) == len(parts) else [path.as_posix().replace("/", "_") for path in paths]
