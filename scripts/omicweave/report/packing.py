"""What a page carries besides text, each within a share of the size that still goes by mail."""

import base64
import hashlib
import io
import json
import zlib
from collections.abc import Sequence
from importlib.util import find_spec
from itertools import count
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from omicweave.errors import InputError

# In bytes of the page, of which the plotting library takes 2 MB. Images and maps share most of the rest.
PAGE_BYTES = 9_800_000
_SHARED_BYTES, _LEAST_FOR_IMAGES = 7_000_000, 3_000_000
_ROWS_BYTES = 50_000
_LEVEL = 4  # of deflate; the highest takes three times as long to save 4%


class Library(NamedTuple):
    """A script for the page to inflate, the hash that lets it run, and its licence notice."""

    packed: str
    hash: str
    notice: str


def _text(data: bytes) -> str:
    return base64.b64encode(data).decode()


def packed(content: object) -> str:
    """Return deflated JSON in Base64, in which no text of a user's can be taken for markup."""
    return _text(zlib.compress(json.dumps(content, separators=(",", ":"), allow_nan=False).encode(), _LEVEL))


def packed_rows(rows: Sequence[Sequence[str]]) -> str:
    """Pack as many of a table's further rows as fit its share."""
    while len(text := packed(rows)) > _ROWS_BYTES:
        rows = rows[: int(0.9 * len(rows) * _ROWS_BYTES / len(text))]
    return text


def packed_images(paths: Sequence[Path], taken: int = 0) -> list[str]:
    """Return PNG files as data URLs. The largest give way, if the maps have `taken` the room for them."""
    room, sources = max(_SHARED_BYTES - taken, _LEAST_FOR_IMAGES), {}
    for place, path in enumerate(sorted(paths, key=lambda path: path.stat().st_size)):
        sources[path] = _image_within(path, room // (len(paths) - place))
        room -= len(sources[path])
    return [sources[path] for path in paths]


def _image_within(path: Path, room: int) -> str:
    """The file itself, or else the first to fit of 256 colours and ever smaller lossy copies."""
    source = f"data:image/png;base64,{_text(path.read_bytes())}"
    if len(source) <= room:
        return source
    with Image.open(path) as opened:
        image = opened.convert("RGB")
    for attempt in count():
        buffer = io.BytesIO()
        if attempt:
            image.save(buffer, "webp", quality=80, method=2)
        else:
            few = image.quantize(method=Image.Quantize.FASTOCTREE)
            # White would be averaged with the palest shades, and show as a box on the page.
            few.putpalette([255 if part > 250 else part for part in few.getpalette() or ()])
            few.save(buffer, "webp", lossless=True, method=1)
        if len(source := f"data:image/webp;base64,{_text(buffer.getvalue())}") <= room or min(image.size) < 8:
            break
        if attempt:
            scale = 0.95 * (room / len(source)) ** 0.5
            image = image.resize((round(scale * image.width) or 1, round(scale * image.height) or 1))
    return source


def policy_hash(script: bytes) -> str:
    """Return the entry of a Content-Security-Policy that allows just this script."""
    return f"sha256-{_text(hashlib.sha256(script).digest())}"


def plotly() -> Library:
    """Return the plotly.js that the Python package ships; the package is too slow to import for a path."""
    spec = find_spec("plotly")
    if not (
        spec and spec.origin and (path := Path(spec.origin).parent / "package_data/plotly.min.js").exists()
    ):
        raise InputError("The report needs the package plotly, with its plotly.min.js: pip install plotly.")
    script = path.read_bytes()
    notice = script[:500].partition(b"*/")[0].decode(errors="ignore").splitlines()
    lines = filter(None, (line.strip("/*. ") for line in notice))
    return Library(_text(zlib.compress(script, _LEVEL)), policy_hash(script), ". ".join(lines))
