"""The ``omicweave`` command."""

import argparse
import os
import re
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path

from omicweave import __version__
from omicweave.errors import InputError
from omicweave.workflow.job import ending_on_fault

CONFIG = Path("omicweave.yaml")

_RUN_HELP = f"""\
usage: omicweave run [TARGET ...] [SNAKEMAKE OPTIONS]

Run the workflow in this folder, on all cores, writing to results/.

  omicweave run                        the studies in {CONFIG} or, without that file, the examples
  omicweave run --configfile my.yaml   the studies in another file
  omicweave run STUDY                  one study
  omicweave run paper                  both papers, with their downloads
  omicweave run --profile slurm        on a cluster
  omicweave run --dry-run              say what would be done

Every option passes to Snakemake; `snakemake --help` lists them."""


def workflow_folder() -> Path:
    """Where the Snakefile is: inside an installed package, or at the top of a checkout."""
    package = Path(__file__).resolve().parents[1]
    return package / "checkout" if (package / "checkout").is_dir() else package.parents[1]


def snakemake_command(arguments: Sequence[str]) -> list[str]:
    """The command line for ``omicweave run``: the user's arguments, and defaults for those not given."""
    root, arguments = workflow_folder(), list(arguments)

    def has(pattern: str) -> bool:
        return any(re.match(pattern, argument) for argument in arguments)

    for place, option in enumerate(arguments[:-1]):
        profile = Path(arguments[place + 1])
        if option == "--profile" and not profile.exists() and (root / "profiles" / profile.name).is_dir():
            arguments[place + 1] = str(root / "profiles" / profile.name)
    if not has(r"--cores|-c|--jobs|-j|--profile"):
        arguments += ["--cores", "all"]
    if has(r"--configfile"):
        arguments = _with_targets_first(arguments)
    elif CONFIG.exists():
        arguments += ["--configfile", str(CONFIG)]
    else:
        print(
            f"There is no {CONFIG} here and no --configfile, so the studies are the built-in ones.",
            file=sys.stderr,
        )
    return [sys.executable, "-m", "snakemake", "--snakefile", str(root / "Snakefile"), *arguments]


def _with_targets_first(arguments: list[str]) -> list[str]:
    """Snakemake takes every word after ``--configfile FILE`` for a file, so targets move to the front."""
    targets: list[str] = []
    others: list[str] = []
    option = ""
    for argument in arguments:
        is_file = option.startswith("--configfile") and not argument.startswith("-")
        if is_file and others[-1] != option and Path(argument).suffix not in (".yaml", ".yml", ".json"):
            targets.append(argument)
            continue
        if is_file and not Path(argument).is_file():
            raise InputError(
                f"There is no config file {argument}. Check the spelling; paths start from {Path.cwd()}."
            )
        option = argument if argument.startswith("-") else option
        others.append(argument)
    return targets + others


def _init(options: argparse.Namespace) -> None:
    from omicweave.cli.init import draft_config
    from omicweave.io.atomic import write_text
    from omicweave.workflow.studies import check_study_name

    if options.output.exists():
        raise InputError(f"{options.output} exists already. Remove it, or name another file with --output.")
    check_study_name(options.name)
    write_text(draft_config(options.files, options.name), options.output)
    named = "" if options.output == CONFIG else f" --configfile {shlex.quote(str(options.output))}"
    print(f"Wrote {options.output}. Check its guesses, then: omicweave run{named}")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="omicweave", description="Compare and fuse tables, trees and networks."
    )
    parser.add_argument("--version", action="version", version=f"omicweave {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    init = commands.add_parser("init", help="write a commented study config for your files")
    init.add_argument(
        "files", nargs="+", type=Path, metavar="FILE", help="tables, trees, networks, labels, survival"
    )
    init.add_argument("--name", default="my_study", help="the study's name (default: %(default)s)")
    init.add_argument(
        "-o", "--output", type=Path, default=CONFIG, help="the config to write (default: %(default)s)"
    )
    commands.add_parser("run", help="run the workflow in this folder; arguments pass to Snakemake")
    return parser


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the command."""
    arguments = sys.argv[1:] if arguments is None else list(arguments)
    with ending_on_fault():
        if arguments[:1] != ["run"]:
            _init(_parser().parse_args(arguments))
        elif {"-h", "--help"} & set(arguments):
            print(_RUN_HELP)
        else:
            os.execv(sys.executable, snakemake_command(arguments[1:]))
