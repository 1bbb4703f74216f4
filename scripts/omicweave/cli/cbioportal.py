"""Which files of a cBioPortal study are worth reading, going by its meta files or its standard names."""

import re
from collections.abc import Iterator
from pathlib import Path

from omicweave.cli.entry import Entry
from omicweave.io.containers.companions import cbioportal_meta

# A pattern for a file's type, stable ID and name -> what it holds. The first that fits is taken.
_CONTENTS = {
    "timeline|clinical_supp|armlevel|gistic_genes|signature|panel": None,
    "clinical": "clinical",
    "mutation_extended|data_mutations": "mutations",
    "copy_number_alteration|data_(?:log2_|linear_)?cna": "copy number",
    r"(?:mrna_expression \S*|data_(?:expression_)?)mirna": "miRNA",
    "mrna_expression|data_(?:mrna|expression|rna_seq)": "expression",
    "methylation": "methylation",
    "phospho": "phosphoproteins",
    "acetyl": "acetylproteins",
    "protein_level|data_(?:rppa|protein)": "proteins",
}
# From the least to the most processed.
_DATA_TYPES = (
    "CONTINUOUS",
    "LOG2-VALUE",
    "LIMIT-VALUE",
    "MAF",
    "DISCRETE",
    "DISCRETE_LONG",
    "SEG",
    "Z-SCORE",
)
_TYPE_BY_NAME = {"z_?scores?": "Z-SCORE", r"\.seg": "SEG", r"data_cna(?:_discrete)?\.": "DISCRETE"}


def is_study(files: list[Path]) -> bool:
    """Whether the files of a folder are a study, with or without its meta files."""
    return any(
        re.match("meta_study|data_(?:bcr_)?clinical_.*(?:patient|sample)", file.name) for file in files
    )


def study_entries(files: list[Path]) -> Iterator[Entry]:
    """An entry for each file; those of one content come in the order in which they are preferred."""
    metas = {file: fields for file in files if "meta_" in file.name and (fields := cbioportal_meta(file))}
    described = {fields.get("data_filename"): fields for fields in metas.values()}
    ranked = []
    for file in files:
        fields = described.get(file.name.removesuffix(".gz"), {})
        kind = fields.get("generic_assay_type") or fields.get("genetic_alteration_type", "")
        words = f"{kind} {fields.get('stable_id', '')} {file.name}".casefold()
        entry = Entry.of(file)
        if file in metas:
            entry.reason = "only a description of the study or of a file"
        elif not fields and not file.name.startswith(
            "data_"
        ):  # the user's own, which is judged like any other
            pass
        elif content := next((own for pattern, own in _CONTENTS.items() if re.search(pattern, words)), None):
            entry.content = None if content == "clinical" else content
        else:
            entry.reason = "none of the main assays; name a file beside the folder to use it"
        by_name = (own for pattern, own in _TYPE_BY_NAME.items() if re.search(pattern, words))
        data_type = fields.get("datatype") or next(by_name, "")
        rank = _DATA_TYPES.index(data_type) if data_type in _DATA_TYPES else 0
        ranked.append(((rank, -file.stat().st_size) if entry.content else (0, 0), entry))
    return (entry for _, entry in sorted(ranked, key=lambda pair: pair[0]))
