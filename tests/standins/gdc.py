"""GDC's API and file layouts."""

import gzip
import json
import uuid

import numpy as np
import pandas as pd

from standins.server import md5, source_settings

RELEASE = "Data Release 45.0 - December 04, 2025"
ADENOCARCINOMA, SQUAMOUS = "Adenomas and Adenocarcinomas", "Squamous Cell Neoplasms"
LUNG = "Bronchus and lung"
TUMOUR = {"tissue_type": "Tumor", "tumor_descriptor": "Primary", "specimen_type": "Solid Tissue"}
HEALTHY = {"tissue_type": "Normal", "tumor_descriptor": "Not Applicable", "specimen_type": "Solid Tissue"}
# data_type, analysis.workflow_type and the end of the file's name
KINDS = {
    "mrna": ("Gene Expression Quantification", "STAR - Counts", "rna_seq.augmented_star_gene_counts.tsv"),
    "mirna": (
        "miRNA Expression Quantification",
        "BCGSC miRNA Profiling",
        "mirbase21.mirnas.quantification.txt",
    ),
    "isoform": (
        "Isoform Expression Quantification",
        "BCGSC miRNA Profiling",
        "mirbase21.isoforms.quantification.txt",
    ),
    "methylation": ("Methylation Beta Value", "SeSAMe Methylation Beta Estimation", "sesame.level3betas.txt"),
    "copy_number": ("Masked Copy Number Segment", "DNAcopy", "nocnv_grch38.seg.v2.txt"),
    "mutations": (
        "Masked Somatic Mutation",
        "Aliquot Ensemble Somatic Variant Merging and Masking",
        "wxs.aliquot_ensemble_masked.maf.gz",
    ),
}
_CATEGORIES = {
    "methylation": "DNA Methylation",
    "copy_number": "Copy Number Variation",
    "mutations": "Simple Nucleotide Variation",
}
_WITHDRAWN = ("is_ffpe", "sample_type_id", "composition", "oct_embedded")


def star_file(genes, counts, symbols=None):
    """A STAR file; `genes` maps versioned IDs to gene types."""
    head = [
        "# gene-model: GENCODE v36",
        "gene_id\tgene_name\tgene_type\tunstranded\tstranded_first\tstranded_second\t"
        "tpm_unstranded\tfpkm_unstranded\tfpkm_uq_unstranded",
        *(
            f"N_{total}\t\t\t9000\t9000\t9000\t\t\t"
            for total in ("unmapped", "multimapping", "noFeature", "ambiguous")
        ),
    ]
    rows = (
        f"{gene}\t{symbol}\t{kind}\t{count}\t{count // 2}\t{count - count // 2}\t16.4700\t7.4938\t7.1149"
        for (gene, kind), count, symbol in zip(
            genes.items(), np.asarray(counts).tolist(), symbols or ["NAME"] * len(genes), strict=True
        )
    )
    return "\n".join([*head, *rows, ""]).encode()


def mirna_file(names, counts):
    rows = (
        f"{name}\t{count}\t1.500000\tN"
        for name, count in zip(names, np.asarray(counts).tolist(), strict=True)
    )
    return "\n".join(
        ["miRNA_ID\tread_count\treads_per_million_miRNA_mapped\tcross-mapped", *rows, ""]
    ).encode()


def beta_file(betas):
    """SeSAMe's file, which has no header; `betas` maps sites to values."""
    return pd.Series(betas).to_csv(sep="\t", header=False, na_rep="NA").encode()


def segment_file(means):
    """One segment of 3 Mb on each of the first chromosomes."""
    rows = (
        f"{uuid.NAMESPACE_OID}\t{place + 1}\t1\t3000000\t900\t{mean:.4f}" for place, mean in enumerate(means)
    )
    return "\n".join(["GDC_Aliquot\tChromosome\tStart\tEnd\tNum_Probes\tSegment_Mean", *rows, ""]).encode()


def maf_file(genes):
    head = "#version gdc-1.0.0\n#annotation.spec gdc-2.0.0-aliquot-merged-masked\n"
    head += "Hugo_Symbol\tEntrez_Gene_Id\tVariant_Classification\tTumor_Sample_Barcode\tDOMAINS\n"
    rows = (f"{gene}\t0\tMissense_Mutation\tan aliquot\t\"5' #1\n" for gene in genes)
    return gzip.compress("".join([head, *rows]).encode(), mtime=0)


class Gdc:
    """Answers /status, /files, /cases and /data/ID on a server. `longest_page` caps what one reply lists."""

    def __init__(self, server, longest_page=10_000):
        self.server, self.longest_page, self.hits, self.withdrawn = server, longest_page, [], list(_WITHDRAWN)
        self.cases = []
        server.answers["/files"] = lambda query: self._list(self.hits, "file", query)
        server.answers["/cases"] = lambda query: self._list(self.cases, "case", query)
        server.files["/status"] = json.dumps({"status": "OK", "data_release": RELEASE}).encode()

    def add(
        self,
        kind,
        content,
        project,
        case,
        samples,
        *,
        aliquot=None,
        disease=ADENOCARCINOMA,
        site=LUNG,
        **more,
    ):
        """Publish a file of the `samples` (name: fields) of a case, and return its entry in the listing."""
        file_id, stem = (
            str(uuid.uuid5(uuid.NAMESPACE_OID, f"{part}{len(self.hits)}")) for part in ("id", "name")
        )
        portions = [{"analytes": [{"aliquots": [{"submitter_id": aliquot}]}]}] if aliquot else None
        data_type, workflow, suffix = KINDS[kind]
        hit = {
            "file_id": file_id,
            "file_name": f"{stem}.{suffix}",
            "file_size": len(content),
            "md5sum": md5(content),
            "access": "open",
            "data_category": _CATEGORIES.get(kind, "Transcriptome Profiling"),
            "data_type": data_type,
            "analysis": {"workflow_type": workflow},
            "cases": [
                {
                    "case_id": str(uuid.uuid5(uuid.NAMESPACE_OID, case)),
                    "submitter_id": case,
                    "project": {"project_id": project},
                    "primary_site": site,
                    "disease_type": disease,
                    "samples": [
                        {"submitter_id": name, "portions": portions, **fields}
                        for name, fields in samples.items()
                    ],
                }
            ],
        } | more
        self.hits.append(hit)
        self.server.files[f"/data/{file_id}"] = content
        return hit

    def add_tcga(self, kind, content, project, vial, fields, *, analyte="01R-A001", **more):
        aliquot = f"{vial}-{analyte}-{'07' if kind == 'mrna' else '13'}"
        return self.add(kind, content, project, vial[:12], {vial: fields}, aliquot=aliquot, **more)

    def add_case(self, project, case, site=LUNG, **groups):
        """Publish a patient, with any of `demographic`, `diagnoses` and `follow_ups`."""
        case_id = str(uuid.uuid5(uuid.NAMESPACE_OID, case))
        named = {"case_id": case_id, "submitter_id": case, "project": {"project_id": project}}
        self.cases.append(named | {"primary_site": site} | groups)

    def _list(self, published, what, query):
        hits = [hit for hit in published if _matches(hit, query["filters"], f"{what}s.")]
        if query.get("sort") == f"{what}_id:asc":
            hits.sort(key=lambda hit: hit[f"{what}_id"])
        else:  # without a sort, the order may change from page to page
            np.random.default_rng(len(self.server.asked)).shuffle(hits)
        asked = query["fields"].split(",")
        unknown = [field for field in asked if field.rpartition(".")[2] in self.withdrawn]
        fields = [field.split(".") for field in asked if field not in unknown]
        start, size = query.get("from", 0), min(query.get("size", 10), self.longest_page)
        groups = query.get("expand", "").split(",")
        page = [
            {"id": hit[f"{what}_id"], **_only(hit, fields), **{key: hit[key] for key in groups if key in hit}}
            for hit in hits[start : start + size]
        ]
        pagination = {"count": len(page), "total": len(hits), "size": size, "from": start, "sort": ""}
        warnings = {"fields": f"unrecognized values: [{', '.join(unknown)}]"} if unknown else {}
        return {"data": {"hits": page, "pagination": pagination}, "warnings": warnings}


def _matches(hit, condition, prefix):
    if condition["op"] == "and":
        return all(_matches(hit, part, prefix) for part in condition["content"])
    values = [hit]
    for key in condition["content"]["field"].removeprefix(prefix).split("."):
        found = [value[key] for value in values if key in value]
        values = [item for value in found for item in (value if isinstance(value, list) else [value])]
    return any(value in condition["content"]["value"] for value in values)


def _only(node, fields):
    if isinstance(node, list):
        return [_only(item, fields) for item in node]
    if not isinstance(node, dict):
        return node
    keys = [key for key in node if any(field[0] == key for field in fields)]
    return {key: _only(node[key], [field[1:] for field in fields if field[0] == key]) for key in keys}


def serve_project(server, project="TCGA-LUAD", patients=48, genes=60, small_rnas=30):
    """Serve an invented project of two subtypes, the odd patients doing worse. Returns the settings it needs.

    Every seventh patient lacks each assay in turn, and the first has no mutation.
    """
    gdc, random = Gdc(server, longest_page=20), np.random.default_rng(0)
    model = {f"ENSG{number}.1": "protein_coding" if number % 10 else "lncRNA" for number in range(genes)}
    symbols, mirnas = (
        [f"SIMG{number}" for number in range(genes)],
        [f"sim-mir-{number}" for number in range(small_rnas)],
    )
    for number in range(patients):
        case, is_odd = f"TCGA-AA-{number:04}", number % 2

        def levels(size, is_odd=is_odd):
            return 2 * (np.arange(size) % 4 == is_odd) + random.normal(0, 0.4, size)

        files = {
            "mrna": star_file(model, random.poisson(200 * 2 ** levels(genes)), symbols),
            "mirna": mirna_file(mirnas, random.poisson(200 * 2 ** levels(small_rnas))),
            "methylation": beta_file({f"cg{site}": beta for site, beta in enumerate(0.3 + levels(40) / 8)}),
            "copy_number": segment_file(levels(8) / 4),
            "mutations": maf_file([symbols[is_odd], *random.choice(symbols[2:20], 2)] if number else []),
        }
        for place, (kind, content) in enumerate(files.items(), start=1):
            if number % 7 != place:
                gdc.add_tcga(kind, content, project, f"{case}-01A", TUMOUR, analyte=f"01R-A00{number % 3}")
        days, is_dead = int(random.exponential(300 if is_odd else 2000)) + 1, number % 5 > 0
        person = {"vital_status": "Dead", "days_to_death": days} if is_dead else {"vital_status": "Alive"}
        stage = f"Stage {random.choice(['IA', 'IB', 'IIA', 'IIIB'])}"
        gdc.add_case(
            project,
            case,
            demographic=person | {"sex_at_birth": "female" if number % 4 < 2 else "male"},
            diagnoses=[
                {"age_at_diagnosis": int(random.uniform(15000, 30000)), "ajcc_pathologic_stage": stage}
            ],
            follow_ups=[{"days_to_follow_up": days}],
        )
    return gdc, {"genes": genes, "mirnas": small_rnas}


def serve_lung(server, shared, *, tumours=45, healthy=18, genes=2000):
    """Serve real LUSC counts, dealt out to the lung study's three projects, with every kind of fault.

    Returns the source's settings. The projects mean nothing here; tumour and healthy are true.
    """
    folder = shared / "data" / "lusc_counts"
    mrna = pd.read_csv(folder / "mrna.tsv.gz", sep="\t", index_col=0, usecols=range(genes + 1))
    mirna = pd.read_csv(folder / "mirna.tsv.gz", sep="\t", index_col=0)
    names = mrna.index.intersection(mirna.index)
    names = [*names[names.str.endswith("-01")][:tumours], *names[names.str.endswith("-11")][:healthy]]
    model = {
        f"{gene}.5": "protein_coding" if place % 10 else "lncRNA" for place, gene in enumerate(mrna.columns)
    }
    model[f"{mrna.columns[1]}.5_PAR_Y"] = "protein_coding"

    gdc = Gdc(server, longest_page=20)
    for place, name in enumerate(names):
        project = ("TCGA-LUAD", "TCGA-LUSC", "CPTAC-3")[place % 3]
        fields = TUMOUR if name.endswith("-01") else HEALTHY
        files = {
            "mrna": star_file(model, [*mrna.loc[name], 0]),
            "mirna": mirna_file(mirna.columns, mirna.loc[name]),
        }
        for kind, content in files.items():
            if project == "CPTAC-3":
                case = f"C3L-{place:05d}"
                pooled = {f"{case}-0{piece}": fields for piece in range(1, 2 + place % 2)}
                gdc.add(kind, content, project, case, pooled, aliquot=f"CPT{place:06d}{len(kind):04d}")
            else:
                gdc.add_tcga(kind, content, project, f"{name}A", fields)
    for kind, content in files.items():
        gdc.add(kind, content, "CPTAC-3", "C3N-00001", {"C3N-00001-01": TUMOUR}, disease=SQUAMOUS)
    gdc.add_tcga("mrna", files["mrna"], "TCGA-LUAD", "TCGA-ZZ-0001-01A", TUMOUR)

    server.faults["/files"] += [429, "truncated"]
    for hit, fault in zip(gdc.hits, [429, 503, "reset", "truncated", "corrupt"] * 2, strict=False):
        server.faults[f"/data/{hit['file_id']}"].append(fault)
    return source_settings("gdc", server.url, genes=len(model))
