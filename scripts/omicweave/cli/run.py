"""``omicweave run``: Snakemake on our Snakefile, with defaults for what the user leaves out."""

import argparse
import math
import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from omicweave.errors import InputError
from omicweave.limits import available_memory
from omicweave.workflow import SNAKEFILE
from omicweave.workflow.config_file import check_config_file

CONFIG = Path("omicweave.yaml")
_QUIETLY = SNAKEFILE.parent / "scripts" / "snakemake_quietly.py"
# Options that say how and what to run. Any other may ask Snakemake for an answer, so its output is shown.
_PLAIN_RUN = re.compile(
    r"-[cj]\w*|-[fFRUkeC]|--(cores|jobs|force\w*|until|keep-going|retries|executor|config|sdm|latency-wait"
    r"|(set-|default-)?resources|set-threads|slurm-[\w-]+)(=.*)?"
)

_HELP = f"""\
usage: omicweave run [TARGET ...] [SNAKEMAKE OPTIONS]

Run the workflow in this folder, on all cores and within the memory, writing to results/.

  omicweave run                        the studies in {CONFIG} or, without that file, the examples
  omicweave run --configfile my.yaml   the studies in another file
  omicweave run STUDY                  one study
  omicweave run paper                  both papers, with their downloads
  omicweave run -d FOLDER              in another folder, with the {CONFIG} there
  omicweave run --profile slurm        on a cluster
  omicweave run --dry-run              say what would be done
  omicweave run --full-log             show Snakemake's log, not just the stages

Every other option passes to Snakemake; `snakemake --help` lists them."""


def run(arguments: Sequence[str]) -> None:
    """Become the Snakemake process."""
    if {"-h", "--help"} & set(arguments):
        print(_HELP)
    else:
        os.execv(sys.executable, snakemake_command(arguments))


def snakemake_command(arguments: Sequence[str]) -> list[str]:
    """The user's arguments, and defaults for those not given. The config files are checked."""
    parser = argparse.ArgumentParser(prog="omicweave run", add_help=False, allow_abbrev=False)
    parser.add_argument("--directory", "-d", type=Path, default=Path())
    parser.add_argument("--configfile", "--configfiles", nargs="+", action="extend", default=[])
    parser.add_argument("--profile", action="append", default=[])
    parser.add_argument("--full-log", action="store_true")
    known, others = parser.parse_known_args(arguments)
    # Snakemake takes every word after --configfile for a file, but a later one may be a target.
    targets = [word for word in known.configfile[1:] if Path(word).suffix not in (".yaml", ".yml", ".json")]
    configs = [word for word in known.configfile if word not in targets]
    if not configs and (known.directory / CONFIG).exists():
        configs = [str(known.directory / CONFIG)]
    elif not configs:
        absent = f"There is no {known.directory / CONFIG} and no --configfile"
        print(f"{absent}, so the studies are the built-in ones.", file=sys.stderr)
    for config in map(Path, configs):
        if not config.is_file():
            raise InputError(
                f"There is no config file {config}. Check the spelling; paths start from {Path.cwd()}."
            )
        check_config_file(config)
    options = [word for name in known.profile for word in ("--profile", _profile(name))]
    if not known.profile and not any(re.match("--cores|-c|--jobs|-j", word) for word in others):
        options += ["--cores", "all"]
    if not known.profile and not any(re.match("--res|--executor|-e", word) for word in others):
        # Or large jobs would run side by side until the machine kills one.
        options += ["--resources", f"mem_mb={math.ceil(available_memory() / 1e6)}"]
    options += ["--directory", str(known.directory)] if known.directory != Path() else []
    options += ["--configfile", *configs] if configs else []
    # Nothing may follow a bare --, after which every word is a target.
    end = others.index("--") if "--" in others else len(others)
    is_plain = all(_PLAIN_RUN.fullmatch(word) for word in others[:end] if word.startswith("-"))
    program = ["-P", str(_QUIETLY)] if is_plain and not known.full_log else ["-m", "snakemake"]
    return [
        sys.executable,
        *program,
        "--snakefile",
        str(SNAKEFILE),
        *targets,
        *others[:end],
        *options,
        *others[end:],
    ]


def _profile(name: str) -> str:
    """The user's profile of this name, or else ours."""
    ours = SNAKEFILE.parent / "profiles" / Path(name).name
    return str(ours) if ours.is_dir() and not Path(name).exists() else name
