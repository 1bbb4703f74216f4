"""Fill the pages' templates. Everything that they show is escaped."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2
from PIL import Image

from omicweave.io.results import read_table
from omicweave.report.packing import packed_images, packed_rows, policy_hash

SECTIONS = {
    "clusters": "Clusters",
    "features": "What each cluster is",
    "outcome": "Outcome",
    "validation": "Validation",
    "batches": "Batches removed",
    "support": "How robust the clusters are",
    "methods": "Methods compared",
    "views": "Views compared",
    "data": "The data",
}
_TEMPLATES = Path(__file__).with_name("templates")
_PIXELS_PER_DOT = 0.64  # shows a figure's lettering at the size of the page's small print


@dataclass(frozen=True)
class Picture:
    """A figure to embed."""

    name: str
    section: str
    title: str
    caption: str
    source: str
    width: int
    height: int


def picture(folder: Path, name: str, section: str, title: str, caption: str, source: str = "") -> Picture:
    """Read a figure's PNG, unless its `source` is given."""
    with Image.open(path := folder / f"{name}.png") as image:
        width, height = (round(_PIXELS_PER_DOT * dots) for dots in image.size)
    return Picture(name, section, title, caption, source or packed_images([path])[0], width, height)


def pictures(folder: Path, most: int | None = None, taken: int = 0) -> list[Picture]:
    """Read the figures that a folder's ``captions.tsv`` lists, for a page that has `taken` bytes of maps."""
    captions = read_table(folder / "captions.tsv", text=True).iloc[:most]
    captions["source"] = packed_images([folder / f"{name}.png" for name in captions["figure"]], taken)
    return [picture(folder, *row) for row in captions.itertuples(index=False)]


def render(template: str, **content: Any) -> str:
    """Return a whole page."""
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    script = "".join(path.read_text(encoding="utf-8") for path in sorted(_TEMPLATES.glob("*.js")))
    templates.globals.update(packed_rows=packed_rows, script=script, script_hash=policy_hash(script.encode()))
    return templates.get_template(template).render(content)
