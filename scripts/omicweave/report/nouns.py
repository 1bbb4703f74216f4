"""The reader's word for an entity: patient, gene, taxon."""

import re
from collections.abc import Iterable

_PAIRS = """
    taxon/taxa genus/genera phylum/phyla bacterium/bacteria fungus/fungi mouse/mice person/people
    child/children woman/women man/men locus/loci nucleus/nuclei matrix/matrices vertex/vertices serum/sera
    leaf/leaves calf/calves larva/larvae metastasis/metastases virus/viruses fetus/fetuses foetus/foetuses
    niche/niches species/species series/series fish/fish zebrafish/zebrafish sheep/sheep offspring/offspring
"""
_IRREGULAR = dict(pair.split("/") for pair in _PAIRS.split())
_SINGULARS = {several: one for one, several in _IRREGULAR.items()}
# The library quotes the names in its notes as Python does; an apostrophe within a word opens no quote.
_QUOTED = r"""(?<!\w)'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|“[^”]*”"""
_WORD = r"\b(?P<article>[Aa]n )?(?P<word>[Ee]ntit(?:y|ies))\b"


def plural(noun: str) -> str:
    """``patients``, ``biopsies``, ``distance matrices``."""
    start, space, word = noun.rpartition(" ")
    if word.lower() in _IRREGULAR:
        return start + space + word[0] + _IRREGULAR[word.lower()][1:]
    if re.search("[^aeiou]y$", word):
        return noun[:-1] + "ies"
    return noun + ("es" if word.endswith(("s", "x", "ch", "sh")) else "s")


def singular(noun: str) -> str:
    """The singular of a noun that may be given either way."""
    start, space, word = noun.rpartition(" ")
    if word.lower() in _SINGULARS:
        return start + space + word[0] + _SINGULARS[word.lower()][1:]
    if word.lower() in _IRREGULAR or word.endswith(("ss", "us", "is")):
        return noun
    return re.sub("(?<=ss|ch|sh)es$|(?<=x)es$|(?<=.)s$", "", re.sub("(?<=..)ies$", "y", noun))


def capitalised(text: str) -> str:
    """The text as it starts a sentence or a heading; ``OTUs`` and ``miRNAs`` stay as they are."""
    return text[:1].upper() + text[1:] if text.partition(" ")[0].islower() else text


def reworded(text: str, noun: str, names: Iterable[str] = ()) -> str:
    """Put the noun for "entity" in a text of the library's, but never within quotes or one of `names`."""

    def replace(found: re.Match[str]) -> str:
        if not (word := found["word"]):
            return found[0]
        own = noun if word.endswith("y") else plural(noun)
        if found["article"]:
            own = f"{'an' if own[0].lower() in 'aeio' else 'a'} {own}"
        return capitalised(own) if found[0][0].isupper() else own

    kept = (f"(?i:{re.escape(name)})" for name in sorted(names, key=len, reverse=True))
    return re.sub("|".join([_QUOTED, *kept, _WORD]), replace, text)
