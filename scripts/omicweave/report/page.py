"""Fill the pages' templates. Everything that they show is escaped."""

import base64
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2
from PIL import Image

from omicweave.io.results import read_table

SECTIONS = {
    "clusters": "Clusters",
    "features": "What each cluster is",
    "outcome": "Outcome",
    "validation": "Validation",
    "batches": "Batches removed",
    "methods": "Methods compared",
    "views": "Views compared",
    "data": "The data",
}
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


def picture(folder: Path, name: str, section: str, title: str, caption: str) -> Picture:
    """Read a figure's PNG."""
    with Image.open(path := folder / f"{name}.png") as image:
        width, height = (round(_PIXELS_PER_DOT * dots) for dots in image.size)
    source = f"data:image/png;base64,{base64.b64encode(path.read_bytes()).decode()}"
    return Picture(name, section, title, caption, source, width, height)


def pictures(folder: Path, most: int | None = None) -> list[Picture]:
    """Read the figures that a folder's ``captions.tsv`` lists."""
    captions = read_table(folder / "captions.tsv", text=True).iloc[:most]
    return [picture(folder, *row) for row in captions.itertuples(index=False)]


def render(template: str, **content: Any) -> str:
    """Return a whole page."""
    loader = jinja2.FileSystemLoader(Path(__file__).with_name("templates"))
    templates = jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    return templates.get_template(template).render(content)
