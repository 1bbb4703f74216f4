"""Names of one feature as different platforms write them."""

import re
from collections import Counter
from collections.abc import Callable, Iterable

from omicweave.views.ids import loose

_ENSEMBL_VERSION = re.compile(r"(?i)^(ENS[A-Z]*\d+)\.\d+$")


def match_features(wanted: Iterable[str], given: Iterable[str]) -> dict[str, str]:
    """Each wanted name that is found -> the given name that stands for it.

    Equal names pair first. The rest may differ in case, punctuation and Ensembl version, or share a part
    of ``TP53|7157``. A spelling that fits several names on either side pairs none.

    Examples
    --------
    >>> match_features(["TP53|7157", "ENSG00000141510.17", "ESR1"], ["Tp53", "ENSG00000141510"])
    {'TP53|7157': 'Tp53', 'ENSG00000141510.17': 'ENSG00000141510'}
    """
    wanted, given = list(wanted), list(given)
    found: dict[str, str] = {}
    spellings: list[Callable[[str], list[str]]] = [lambda name: [name], lambda name: [loose(name)], _parts]
    for keys_of in spellings:
        taken = set(found.values())
        if not (free := _by_key((name for name in given if name not in taken), keys_of)):
            break
        for key, name in _by_key((name for name in wanted if name not in found), keys_of).items():
            if key in free and name not in found and free[key] not in taken:
                found[name] = free[key]
                taken.add(free[key])
    return {name: found[name] for name in wanted if name in found}


def without_version(gene: str) -> str:
    """``ENSG00000141510`` for ``ENSG00000141510.17``; any other name only loses its stray spaces."""
    return _ENSEMBL_VERSION.sub(r"\1", gene.strip())


def _parts(name: str) -> list[str]:
    return [loose(without_version(part)) for part in name.split("|") if part.strip("? ")]


def _by_key(names: Iterable[str], keys_of: Callable[[str], list[str]]) -> dict[str, str]:
    pairs = [(key, name) for name in names for key in dict.fromkeys(keys_of(name))]
    uses = Counter(key for key, _ in pairs)
    return {key: name for key, name in pairs if uses[key] == 1}
