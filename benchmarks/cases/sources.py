"""Reading what the papers' studies download. The inputs are generated, in the real layouts and sizes."""

import gzip
import hashlib
import socket
from pathlib import Path

from harness import ROOT, Case, Python, R, Workflow

ATLAS_GENES, ATLAS_CELLS, ATLAS_WANTED = 29_452, 139_331, 3_697
# The real file is 1.5 GB gzipped, which takes about this many entries a cell.
ENTRIES_PER_CELL = 3_400
GENES, CODING_GENES, MIRNAS = 60_660, 19_962, 1_881
PROJECTS = ("TCGA-LUAD", "TCGA-LUSC", "CPTAC-3")


def write_atlas(folder, cells):
    import numpy as np

    rng = np.random.default_rng(0)
    # A few cells' worth of lines, with the cell's number left open, are used over and over.
    patterns = []
    for _ in range(50):
        genes = np.sort(rng.choice(ATLAS_GENES, ENTRIES_PER_CELL, replace=False)) + 1
        patterns.append(
            b"".join(
                b"%d # %d\n" % entry for entry in zip(genes, rng.geometric(0.3, len(genes)), strict=True)
            )
        )
    with gzip.open(folder / "raw_counts.mtx.gz", "wb", compresslevel=1) as stream:
        stream.write(b"%%MatrixMarket matrix coordinate integer general\n")
        stream.write(b"%d %d %d\n" % (ATLAS_GENES, cells, cells * ENTRIES_PER_CELL))
        for cell in range(cells):
            stream.write(patterns[cell % len(patterns)].replace(b"#", b"%d" % (cell + 1)))
    np.savetxt(
        folder / "wanted.txt", np.sort(rng.choice(cells, min(cells, ATLAS_WANTED), replace=False)), "%d"
    )


def stream_atlas(folder):
    import numpy as np

    from omicweave.sources.mouse_atlas.matrix_market import read_matrix_columns

    wanted = np.loadtxt(folder / "wanted.txt", dtype=int)
    return lambda: read_matrix_columns(folder / "raw_counts.mtx.gz", wanted)


def load_atlas(folder):
    import numpy as np
    from scipy.io import mmread

    wanted = np.loadtxt(folder / "wanted.txt", dtype=int)
    return lambda: mmread(folder / "raw_counts.mtx.gz").tocsc()[:, wanted]


def write_cohort(folder, samples):
    """A mirror of six kinds of samples, with the manifest that lists it."""
    import numpy as np
    import pandas as pd
    import pyarrow as pa
    from pyarrow import csv

    from omicweave.sources.gdc.listing import COLUMNS

    rng = np.random.default_rng(0)
    (folder / "mirror").mkdir(exist_ok=True)
    coding = rng.permutation(GENES) < CODING_GENES
    levels = {
        "mrna": np.where(coding, rng.normal(5.5, 2.5, GENES), rng.normal(-1, 3, GENES)),
        "mirna": rng.normal(0, 4, MIRNAS),
    }
    means = {
        assay: np.exp(level.clip(max=12) + rng.normal(0, 0.3, (6, len(level))))
        for assay, level in levels.items()
    }
    genes = {
        "gene_id": pa.array([f"ENSG{number:011d}.7" for number in range(GENES)]),
        "gene_name": pa.array([f"GENE{number}" for number in range(GENES)]),
        "gene_type": pa.array(np.where(coding, "protein_coding", "processed_pseudogene")),
    }
    scaled = {f"{unit}_unstranded": pa.array(["1.2345"] * GENES) for unit in ("tpm", "fpkm", "fpkm_uq")}
    mirnas = {"miRNA_ID": pa.array([f"hsa-mir-{number}" for number in range(MIRNAS)])}

    rows = []
    for sample in range(samples):
        mrna, mirna = (
            rng.poisson(mean[sample % 6] * rng.gamma(4, 0.25, mean.shape[1])) for mean in means.values()
        )
        strands = {"unstranded": mrna, "stranded_first": mrna // 2, "stranded_second": mrna // 2}
        tables = {"mrna": genes | strands | scaled, "mirna": mirnas | {"read_count": mirna}}
        for assay, table in tables.items():
            path = folder / "mirror" / f"{sample}.{assay}.tsv"
            with path.open("wb") as stream:
                stream.write(
                    (
                        ("# gene-model: GENCODE v36\n" if assay == "mrna" else "") + "\t".join(table) + "\n"
                    ).encode()
                )
                csv.write_csv(
                    pa.table(table),
                    stream,
                    csv.WriteOptions(include_header=False, delimiter="\t", quoting_style="none"),
                )
            file = {"id": path.stem, "filename": path.name, "md5": hashlib.md5(path.read_bytes()).hexdigest()}
            case = {"project": PROJECTS[sample % 3], "case": f"case{sample}", "data_release": "generated"}
            tissue = {"tissue_type": "Normal" if sample % 2 else "Tumor", "tumor_descriptor": "Primary"}
            rows.append(file | {"size": path.stat().st_size, "assay": assay} | case | tissue)
    pd.DataFrame(rows, columns=COLUMNS).to_csv(folder / "manifest.tsv", sep="\t", index=False)


def join_counts(folder):
    from omicweave.sources.gdc.counts import read_gene_counts

    paths = {path.name: path for path in (folder / "mirror").glob("*.mrna.tsv")}
    return lambda: read_gene_counts(paths, GENES)


def join_with_pandas(folder):
    import pandas as pd

    def read(path: Path):
        return pd.read_csv(path, sep="\t", skiprows=1, usecols=["gene_id", "unstranded"], index_col=0)

    return lambda: pd.concat(map(read, (folder / "mirror").glob("*.mrna.tsv")), axis=1)


def lung_study(folder):
    """The lung study as it is shipped, on the generated mirror. Its address is a local port, never called."""
    import yaml

    text = (
        (ROOT / "config" / "studies" / "lung.yaml").read_text().replace("results/lung/", "results/benchmark/")
    )
    with socket.create_server(("127.0.0.1", 0)) as unused:
        url = f"http://127.0.0.1:{unused.getsockname()[1]}"
    source = {
        "name": "gdc",
        "url": url,
        "manifest": "manifest.tsv",
        "projects": [{"id": name} for name in PROJECTS],
    }
    return yaml.safe_load(text) | {"source": source}


CASES = [
    Case(
        "atlas",
        "3,697 cells out of a gzipped Matrix Market file (size: its cells)",
        sizes=(ATLAS_CELLS // 10, ATLAS_CELLS),
        write_input=write_atlas,
        ours=Python("omicweave", stream_atlas),
        peers=[
            Python("SciPy mmread", load_atlas, up_to=20_000),
            R(
                "Matrix readMM",
                setup="wanted <- scan('wanted.txt') + 1",
                timed="Matrix::readMM('raw_counts.mtx.gz')[, wanted]",
                up_to=20_000,
            ),
        ],
    ),
    Case(
        "star_files",
        "GDC's STAR files to one matrix",
        sizes=(160, 1600),
        write_input=write_cohort,
        ours=Python("omicweave", join_counts),
        peers=[Python("pandas", join_with_pandas, up_to=160)],
    ),
    Case(
        "lung",
        "The lung study, from downloaded files to figures and report",
        sizes=(1248,),
        write_input=write_cohort,
        workflow=Workflow(lung_study, config={"mirror": "mirror"}),
    ),
]
