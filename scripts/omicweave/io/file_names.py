"""Users' names for views, which may be any text, as names of files."""

import hashlib
import re
from collections import Counter
from collections.abc import Collection


def file_names(names: Collection[str]) -> dict[str, str]:
    """Name -> itself if it is plain, and otherwise its plain part and a hash. No two differ in case alone."""
    spellings = Counter(map(str.lower, names))
    files = {}
    for name in names:
        plain = re.sub(r"[^A-Za-z0-9_-]+", "_", name).strip("_-")[:60] or "view"
        is_own = plain == name and spellings[name.lower()] == 1
        files[name] = name if is_own else f"{plain}-{hashlib.sha256(name.encode()).hexdigest()[:8]}"
    return files
