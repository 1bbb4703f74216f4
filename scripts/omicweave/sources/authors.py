"""The three files that the authors of the MDS/MFA paper publish with their code."""

from pathlib import Path

import pandas as pd

from omicweave.sources.checks import reading_download
from omicweave.sources.http.client import address
from omicweave.sources.http.transfer import Remote
from omicweave.sources.registry import Settings

_NAMES = {"proteins": "prot_BRCA.RData", "subtypes": "aims_subtypes.txt", "y_genes": "Y_genes_mouse.txt"}


def authors_file(settings: Settings, key: str) -> Remote:
    """The file of "proteins", "subtypes" or "y_genes"."""
    name = _NAMES[key]
    return Remote(address(settings["authors_url"], name), ("intTreeNet", name), md5=settings[f"{key}_md5"])


def read_subtypes(path: Path) -> pd.Series:
    """Each patient's AIMS subtype."""
    with reading_download(path, "two columns of patients and subtypes"):
        table = pd.read_csv(path, sep="\t", header=None, dtype=str)
        return table.set_axis(["id", "subtype"], axis=1).set_index("id")["subtype"]


def read_y_genes(path: Path) -> list[str]:
    """The Ensembl IDs of the genes on the mouse's Y chromosome."""
    with reading_download(path, "a BioMart export of genes"):
        return list(pd.read_csv(path, dtype=str)["Gene stable ID"])
