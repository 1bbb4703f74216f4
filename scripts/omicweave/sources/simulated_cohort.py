"""An invented cancer study whose truth is known, so that every part of a report has something to find."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

from omicweave.errors import InputError
from omicweave.io.atomic import write_text
from omicweave.io.results import write_table
from omicweave.sources.outputs import write_names
from omicweave.sources.registry import Settings

_README = """\
SIMULATED DATA. No patient, gene or gene set in this folder is real.

What was planted:
- Three subtypes, A, B and C. Each raises its own genes (the sets SIM_PLANTED_A, B and C), shifts its own
  methylation sites, and has two genes that are often mutated. The sets SIM_RANDOM are random.
- Four plates, which shift expression and methylation more than the subtypes do.
- Subtype B is found at a later stage, and does worse only for that reason.
- Subtype C does worse at any age and stage, with three times the hazard.
- second_cohort/ holds other patients, measured on an array that lacks a fifth of the genes.
"""

_SUBTYPES, _STAGES = np.array(["A", "B", "C"]), np.array(["I", "II", "III"])
_GENES = pd.Index([f"SIMG{number:03}" for number in range(1, 601)], name="gene")
_SITES = pd.Index([f"simsite{number:03}" for number in range(1, 401)], name="site")
_PATIENTS, _SECOND_PATIENTS, _PLATES = 150, 120, 4
# The features that each subtype shifts, in each table; its often mutated genes; all the mutated genes.
_PLANTED, _DRIVERS, _MUTATED = 40, 2, 30


def simulate_cohort(folder: str | Path, *, seed: int = 0) -> None:
    """Write the files of an invented cancer study into a new folder. Its README.txt tells what was planted.

    Examples
    --------
    >>> import omicweave as ow
    >>> ow.simulate_cohort("simulated")
    >>> ow.read("simulated/mrna.tsv", entities="columns").shape
    (150, 600)
    """
    folder = Path(folder).expanduser()
    if folder.is_file() or any(folder.glob("*")):
        raise InputError(f"{folder} exists already, and its files might be overwritten. Name a new folder.")
    write_simulated_cohort({}, seed, folder)


def write_simulated_cohort(settings: Settings, seed: int, folder: Path) -> None:
    """Write three omics, clinical data, gene sets, the true subtypes, and ``second_cohort/``."""
    random = np.random.default_rng(seed)
    write_text(_README, folder / "README.txt")
    raised, shifted = _planted(random, len(_GENES)), _planted(random, len(_SITES))
    gene_levels = random.normal(8, 1.5, len(_GENES))
    write_names(_gene_sets(random, raised), folder / "gene_sets.gmt")

    subtypes, clinical = _patients(random, "SIM", _PATIENTS)
    plates = random.permutation(_PATIENTS) % _PLATES
    clinical.insert(0, "plate", [f"plate_{plate + 1}" for plate in plates])
    write_table(clinical, folder / "clinical.tsv")
    write_table(pd.DataFrame({"planted_subtype": _SUBTYPES[subtypes]}, clinical.index), folder / "labels.tsv")

    def measured(effects: np.ndarray) -> np.ndarray:
        by_plate = random.normal(0, 0.5, (_PLATES, effects.shape[1]))
        return effects[subtypes] + by_plate[plates] + random.normal(0, 0.7, (_PATIENTS, effects.shape[1]))

    depths = random.lognormal(0, 0.25, (_PATIENTS, 1))
    counts = random.poisson(depths * 2 ** (gene_levels + measured(raised)))
    write_table(pd.DataFrame(counts.T, _GENES, clinical.index), folder / "mrna.tsv")
    site_levels = random.choice([-1.5, 1.5], len(_SITES))
    betas = expit(site_levels + measured(-np.sign(site_levels) * shifted)).round(3)
    write_table(pd.DataFrame(betas.T, _SITES, clinical.index), folder / "methylation.tsv")
    write_table(_mutations(random, subtypes, clinical.index), folder / "mutations.maf")

    subtypes, clinical = _patients(random, "SIMV", _SECOND_PATIENTS)
    write_table(clinical, folder / "second_cohort" / "clinical.tsv")
    array = _array(random, gene_levels + raised[subtypes], clinical.index)
    write_table(array, folder / "second_cohort" / "array.tsv")


def _planted(random: np.random.Generator, features: int) -> np.ndarray:
    """Subtypes x features: how far each subtype shifts features that no other does."""
    effects = np.zeros((len(_SUBTYPES), features))
    own = random.choice(features, (len(_SUBTYPES), _PLANTED), replace=False)
    np.put_along_axis(effects, own, random.uniform(0.4, 1.4, own.shape), axis=1)
    return effects


def _gene_sets(random: np.random.Generator, raised: np.ndarray) -> list[str]:
    """The lines of a GMT file. A planted set holds most of a subtype's genes, and some bystanders."""
    sets = {
        f"SIM_PLANTED_{subtype}": [
            *random.choice(_GENES[effects > 0], 25, replace=False),
            *random.choice(_GENES[effects == 0], 10, replace=False),
        ]
        for subtype, effects in zip(_SUBTYPES, raised, strict=True)
    }
    for number in range(1, 18):
        sets[f"SIM_RANDOM_{number:02}"] = list(random.choice(_GENES, random.integers(20, 50), replace=False))
    return ["\t".join([name, "simulated", *sorted(genes)]) for name, genes in sets.items()]


def _patients(random: np.random.Generator, prefix: str, count: int) -> tuple[np.ndarray, pd.DataFrame]:
    """Each patient's subtype, as a number, and the clinical table with two end points."""
    subtypes = random.permutation(count) % len(_SUBTYPES)
    age = random.normal(63, 10, count).round().astype(int)
    stage = random.binomial(len(_STAGES) - 1, np.where(_SUBTYPES[subtypes] == "B", 0.8, 0.25))
    hazard = 2.5**stage * 1.03 ** (age - 63) * np.where(_SUBTYPES[subtypes] == "C", 3, 1)
    death = random.exponential(200 / hazard)
    progression = np.minimum(death, random.exponential(200 / hazard))
    last_seen = random.uniform(36, 120, count)
    columns = {
        "age": age,
        "sex": random.choice(["female", "male"], count),
        "stage": _STAGES[stage],
        "os_months": np.ceil(10 * np.minimum(death, last_seen)) / 10,
        "os_status": (death <= last_seen).astype(int),
        "pfs_days": np.ceil(30.4 * np.minimum(progression, last_seen)).astype(int),
        "pfs_status": (progression <= last_seen).astype(int),
    }
    ids = pd.Index([f"{prefix}{number:03}" for number in range(1, count + 1)], name="patient")
    return subtypes, pd.DataFrame(columns, ids)


def _mutations(random: np.random.Generator, subtypes: np.ndarray, ids: pd.Index) -> pd.DataFrame:
    """The rows of a MAF file. Every patient has a silent variant, and so is known to have been sequenced."""
    rates = np.tile(random.uniform(0.02, 0.12, _MUTATED), (len(_SUBTYPES), 1))
    np.put_along_axis(rates, np.arange(len(_SUBTYPES) * _DRIVERS).reshape(-1, _DRIVERS), 0.55, axis=1)
    patients, genes = np.nonzero(random.random((len(ids), _MUTATED)) < rates[subtypes])
    rows = {
        "Hugo_Symbol": [*_GENES[genes], *random.choice(_GENES[:_MUTATED], len(ids))],
        "Variant_Classification": ["Missense_Mutation"] * len(genes) + ["Silent"] * len(ids),
        "Tumor_Sample_Barcode": [*ids[patients], *ids],
    }
    return pd.DataFrame(rows)


def _array(random: np.random.Generator, levels: np.ndarray, ids: pd.Index) -> pd.DataFrame:
    """Log intensities of four fifths of the genes, each probe with its own gain and background."""
    gain, background = random.uniform(0.4, 0.9, len(_GENES)), random.normal(3, 1, len(_GENES))
    values = background + gain * (levels + random.normal(0, 0.8, levels.shape))
    return pd.DataFrame(values.T.round(3), _GENES, ids).sample(frac=0.8, random_state=random).sort_index()
