"""What ``init`` knows of one input."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from omicweave.cli.yaml_lines import Settings
from omicweave.errors import AmbiguityError, InputError
from omicweave.io.files import without_gz
from omicweave.io.formats import format_name
from omicweave.io.options import InputFile, Options
from omicweave.io.tables.grid import Grid


@dataclass(eq=False)
class Entry:
    """A file, a sheet or modality of one, a 10x folder, or a glob of like files."""

    name: str
    path: Path
    options: dict[str, Any] = field(default_factory=dict)
    """What picks its part of a file."""
    content: str | None = None
    """What it holds, if its folder may hold the same in other forms, of which one is taken."""
    is_nested: bool = False
    """Whether it lies in a subfolder of the folder that was named."""
    settings: Settings = field(default_factory=dict)
    """What is written for it as a view."""
    kind: str | None = None
    """That of its views; None if it has none."""
    views: int = 1
    tables: list[Grid] = field(default_factory=list)
    """Its views, until it is known which way round they are."""
    grid: Grid | None = None
    """Its table of annotations."""
    ids: pd.Index = field(default_factory=lambda: pd.Index([]))
    features: pd.Index = field(default_factory=lambda: pd.Index([]))
    fingerprint: tuple[object, ...] = ()
    """Equal for one table in two formats."""
    roles: dict[str, dict[str, Any]] = field(default_factory=dict)
    """The annotations that it may give, with the options for each."""
    samples: "Entry | None" = None
    """The table that lists the samples of its patients."""
    groups: list[str] = field(default_factory=list)
    """The columns by which its cells can be split."""
    reason: str = ""
    """Why it is left out."""
    fault_of_values: str = ""
    """Why only its annotations are taken."""
    is_open: bool = False
    """Whether it is left out only until the user answers or corrects something."""

    @classmethod
    def of(cls, path: Path, **options: str) -> "Entry":
        """An entry named after its part, or else its file."""
        name = path.resolve().name if path.is_dir() else without_gz(path).stem
        return cls(next(iter(options.values()), name), path, options)

    @property
    def is_view(self) -> bool:
        return self.kind is not None and not self.reason

    @property
    def is_gene_sets(self) -> bool:
        return without_gz(self.path).suffix.lower() == ".gmt"

    @property
    def noun(self) -> str:
        """What to call its entities."""
        return {"tree": "leaves", "network": "nodes"}.get(self.kind or "", "samples")

    @property
    def size(self) -> str:
        """Its numbers of views, entities and features, in words."""
        features = f" x {len(self.features):,} features" * (self.kind == "table" and self.views == 1)
        return f"{self.views:,} views of " * (self.views > 1) + f"{len(self.ids):,} {self.noun}{features}"

    def file(self) -> InputFile:
        """The input, to be read afresh."""
        return InputFile(self.path, self.name, Options.of(self.options))

    @contextmanager
    def refused_on_fault(self) -> Iterator[None]:
        """Leave it out for a fault in the block. One in a file that may be no data is not worth an answer."""
        try:
            yield
        except InputError as error:
            suffix = without_gz(self.path).suffix.lower()
            is_data = (
                suffix in (".csv", ".tsv") or format_name(self.file()) != "text" or not self.path.exists()
            )
            self.reason, self.is_open = str(error), is_data or isinstance(error, AmbiguityError)
