"""The record that a download leaves: which files it gave, and where they lie."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from omicweave.errors import InputError
from omicweave.io.atomic import write_text


@dataclass(frozen=True)
class Receipt:
    """Paths by a key of the source's choice, and whatever else the source learnt from the network."""

    files: Mapping[str, Path]
    notes: Any = None

    def write(self, path: Path) -> None:
        """Save as JSON."""
        files = {key: {"path": str(file), "bytes": file.stat().st_size} for key, file in self.files.items()}
        write_text(json.dumps({"files": files, "notes": self.notes}, indent=1), path)

    @classmethod
    def read(cls, path: Path) -> "Receipt":
        """Load a receipt, and make sure that its files are still there."""
        content = json.loads(path.read_text(encoding="utf-8"))
        files = {key: Path(entry["path"]) for key, entry in content["files"].items()}
        for key, file in files.items():
            if not file.is_file() or file.stat().st_size != content["files"][key]["bytes"]:
                raise InputError(
                    f"{file} has gone or changed since it was downloaded. Delete {path} and run again: "
                    "only the files that are missing will be fetched."
                )
        return cls(files, content["notes"])
