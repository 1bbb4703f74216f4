"""The ``omicweave`` command."""

import argparse
import re
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path
from textwrap import fill

from omicweave import __version__
from omicweave.cli.run import CONFIG, run
from omicweave.errors import InputError
from omicweave.workflow.job import ending_on_fault


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the command."""
    arguments = sys.argv[1:] if arguments is None else list(arguments)
    with ending_on_fault():
        if arguments[:1] == ["run"]:
            run(arguments[1:])
        else:
            _init(_parser().parse_args(arguments))


def _init(options: argparse.Namespace) -> None:
    from omicweave.cli.gdc import draft_gdc_config
    from omicweave.cli.init import draft_config
    from omicweave.io.atomic import write_text
    from omicweave.workflow.config import check_study_name

    if options.output.exists():
        raise InputError(f"{options.output} exists already. Remove it, or name another file with --output.")
    check_study_name(name := options.name or re.sub(r"\W", "_", options.gdc or "my_study").lower())
    if options.gdc:
        drafted = draft_gdc_config(options.gdc, name, options.gdc_url)
    else:
        drafted = draft_config(options.files, name)
    write_text(drafted.text, options.output)
    for message in drafted.messages:
        print(fill(message, 100, subsequent_indent="    ", break_long_words=False, break_on_hyphens=False))
    if not drafted.runs:
        raise InputError(f"Wrote {options.output}, but no view can run until its TO DO there is settled.")
    named = "" if options.output == CONFIG else f" --configfile {shlex.quote(str(options.output))}"
    print(f"Wrote {options.output}. Check its guesses, then: omicweave run{named}")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="omicweave", description="Compare and fuse tables, trees and networks."
    )
    parser.add_argument("--version", action="version", version=f"omicweave {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    init = commands.add_parser("init", help="write a commented study config for your files, or a GDC project")
    start = init.add_mutually_exclusive_group(required=True)
    start.add_argument(
        "files",
        nargs="*",
        default=[],
        type=Path,
        metavar="PATH",
        help="files of views and annotations, or their folders",
    )
    start.add_argument(
        "--gdc", metavar="PROJECT", help="a project of the Genomic Data Commons, such as TCGA-LUAD"
    )
    init.add_argument("--gdc-url", metavar="URL", help="the address of GDC's API, if not the usual one")
    init.add_argument("--name", help="the study's name (default: my_study, or the project's)")
    init.add_argument(
        "-o", "--output", type=Path, default=CONFIG, help="the config to write (default: %(default)s)"
    )
    commands.add_parser("run", help="run the workflow in this folder; arguments pass to Snakemake")
    return parser
