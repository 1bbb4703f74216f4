"""What a run is asked for, and the files and settings that each job depends on."""

from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from textwrap import fill

from omicweave.fusion.registry import DEFAULT_METHOD, METHODS, SINGLE_VIEWS, method_named
from omicweave.io.annotations import annotation_paths
from omicweave.io.containers.companions import triplets
from omicweave.io.file_names import file_names
from omicweave.io.files import ANNOTATIONS, format_of
from omicweave.io.named_paths import cohort_paths, view_paths
from omicweave.io.options import OPTION_NAMES
from omicweave.sources.registry import SOURCES, user_files
from omicweave.workflow.config import Settings, Studies, built_as

SCORECARD = "results/reproduction.tsv"
INDEX = "results/index.html"
WORKFLOW_FIGURE = "results/figures/figure_01_workflow.png"


def report_of(study: str) -> str:
    """The last file that a study makes."""
    return f"results/{study}/report.html"


class Plan:
    """The files of each study, and the studies that the command line's targets stand for.

    `is_target` is called only when needed, since the targets are not known while the rules are read.
    """

    def __init__(self, studies: Studies, is_target: Callable[[str], bool]) -> None:
        self.studies, self._is_target = studies, is_target
        self._entries = {
            name: {folder: entry for entry, folder in file_names(sorted(study["views"])).items()}
            for name, study in studies.settings.items()
        }

    @cached_property
    def requested(self) -> list[str]:
        """The studies asked for, or the default ones."""
        studies = self.studies
        named = {"all": studies.default, "paper": studies.paper} | {name: [name] for name in studies.settings}
        asked = {name for rule, names in named.items() if self._is_target(rule) for name in names}
        return sorted(asked or studies.default)

    @property
    def requested_papers(self) -> list[str]:
        """Those of them that reproduce a paper."""
        return [name for name in self.requested if name in self.studies.paper]

    # The settings of each job. It is given no others, so that a change to another does not rerun it.

    def settings(self, study: str, *keys: str) -> Settings:
        """Some of a study's settings, or all."""
        settings = self.studies.settings[study]
        return {key: settings[key] for key in keys or settings if key in settings}

    def source_settings(self, study: str) -> Settings:
        """What the study's data depend on: the seed, too, unless they are downloaded."""
        return self.settings(study, "source", *(() if self.receipt(study) else ("seed",)))

    def source_module(self, study: str) -> str:
        """The code of the study's source."""
        return SOURCES[self.settings(study)["source"]["name"]]

    def entries(self, study: str) -> dict[str, str]:
        """The name of each entry's folders -> its name under ``views``."""
        return self._entries[study]

    def view(self, study: str, folder: str) -> Settings:
        """An entry under ``views``, with its ``name``."""
        entry = self.entries(study)[folder]
        return {"name": entry, **self.settings(study)["views"][entry]}

    def orientation_settings(self, study: str) -> Settings:
        """How to read the files whose IDs tell which way round the study's tables are."""
        views = {
            entry: {key: view[key] for key in ("path", *OPTION_NAMES) if key in view}
            for entry, view in sorted(self.settings(study)["views"].items())
            if "split_by" not in view
        }
        return {"views": views} | self.settings(study, *ANNOTATIONS)

    def preprocess_settings(self, study: str, folder: str) -> Settings:
        """An entry, less what only building needs. With ``split_by``, what is built sets some defaults."""
        view = self.view(study, folder)
        later = ("linkage", "edges") if "split_by" in view else ("linkage", "build")
        own = {key: value for key, value in view.items() if key not in (*later, "remove")}
        return own | self.settings(study, "match")

    def removed(self, study: str, folder: str) -> list[str]:
        """The columns to take out of an entry. The study's concern its entities, which ``split_by`` turns."""
        view = self.view(study, folder)
        owner = view if view.keys() & {"remove", "split_by"} else self.settings(study)
        return owner.get("remove", [])

    def all_removed(self, study: str) -> list[str]:
        """Those of any entry."""
        return sorted({name for folder in self.entries(study) for name in self.removed(study, folder)})

    def correction_settings(self, study: str, folder: str) -> Settings:
        """What removing an entry's batches depends on."""
        own = {key: value for key, value in self.view(study, folder).items() if key == "remove"}
        view = self.preprocess_settings(study, folder) | own
        return self.settings(study, "clinical") | {"view": view, "remove": self.removed(study, folder)}

    def build_settings(self, study: str, folder: str) -> Settings:
        """What building an entry's trees or networks depends on."""
        view = self.view(study, folder)
        return {key: view[key] for key in ("name", "path", "split_by", "linkage", "edges") if key in view}

    def align_settings(self, study: str) -> Settings:
        """What aligning depends on, beside its input files."""
        views = self.settings(study)["views"]
        split = [entry for entry in sorted(views) if "split_by" in views[entry]]
        return self.settings(study, "match", *ANNOTATIONS) | {
            "batch": list(dict.fromkeys([*self.settings(study).get("batch", []), *self.all_removed(study)])),
            "entries": self.entries(study),
            "split": split,
        }

    def route_settings(self, study: str) -> Settings:
        """What one route of the comparison depends on."""
        options = {key: value for key, value in self.settings(study)["compare"].items() if key != "routes"}
        return options | self.settings(study, "seed", "stability")

    def method_settings(self, study: str, method: str) -> Settings:
        """What one fusion depends on."""
        options = {_owner(method): self.settings(study)["options"].get(_owner(method), {})}
        return self.settings(study, "seed", "clusters", "stability") | {"options": options}

    def method_module(self, method: str) -> str:
        """The code of a fusion."""
        return METHODS[_owner(method)]

    def gpus(self, study: str, method: str) -> int | None:
        """One GPU for a method whose options need one; else the scheduler is asked for none."""
        options = self.method_settings(study, method)["options"][_owner(method)]
        return 1 if method_named(_owner(method)).asks_for_gpu(options) else None

    # The paths and globs that each job reads, as the config gives them.

    def source_patterns(self, study: str) -> list[str]:
        """The user's own files that a download reads."""
        return user_files(self.settings(study).get("source", {}))

    def view_patterns(self, study: str, *folders: str) -> list[str]:
        """Those of some entries under ``views``."""
        return view_paths(self.view(study, folder) for folder in folders)

    def orientation_patterns(self, study: str) -> list[str]:
        """Those that name the study's entities."""
        views = self.orientation_settings(study)["views"].values()
        return [*(view["path"] for view in views), *self.annotation_patterns(study)]

    def annotation_patterns(self, study: str) -> list[str]:
        """Labels, clinical variables and survival."""
        return annotation_paths(self.settings(study))

    def correction_patterns(self, study: str, folder: str) -> list[str]:
        """Those of an entry, and its batches."""
        return [*self.view_patterns(study, folder), *annotation_paths(self.settings(study, "clinical"))]

    def prediction_patterns(self, study: str) -> list[str]:
        """The samples to assign to the study's clusters, and their batches."""
        new = list(self.settings(study).get("predict", {}).values())
        return new + annotation_paths(self.settings(study, "clinical")) * bool(
            new and self.all_removed(study)
        )

    def gene_set_patterns(self, study: str) -> list[str]:
        """The GMT files."""
        return self.settings(study).get("gene_sets", [])

    def cohort_patterns(self, study: str, *names: str) -> list[str]:
        """The views and annotations of some cohorts under ``validate``."""
        return [path for name in names for path in cohort_paths(self.settings(study)["validate"][name])]

    def all_patterns(self, study: str) -> list[str]:
        """Those of every job."""
        others = (
            self.source_patterns,
            self.annotation_patterns,
            self.prediction_patterns,
            self.gene_set_patterns,
        )
        return [
            *self.view_patterns(study, *self.entries(study)),
            *self.cohort_patterns(study, *self.settings(study).get("validate", ())),
            *(path for of in others for path in of(study)),
        ]

    # The outputs of earlier jobs. A folder is named by the file that shows it to be whole.

    def receipt(self, study: str) -> list[str]:
        """The record of the study's downloads, if it has any."""
        return [f"results/{study}/receipt.json"] * (study in self.studies.downloading)

    def source_data(self, study: str) -> list[str]:
        """What the study's source wrote, if it has one."""
        return [f"results/{study}/data/source.json"] * ("source" in self.settings(study))

    def orientation(self, study: str, *folders: str) -> list[str]:
        """The table of which way round the study's tables are, if one of these entries leaves that open."""
        views = [self.view(study, folder) for folder in folders]
        return [f"results/{study}/orientation.tsv"] * any(map(_may_be_turned, views))

    def preprocessed(self, study: str) -> list[str]:
        """The values of each entry."""
        return [f"results/{study}/preprocessed/{folder}/values.npz" for folder in self.entries(study)]

    def values(self, study: str, folder: str) -> str:
        """The values of an entry as they are analysed or built from."""
        stage = "corrected" if self.removed(study, folder) else "preprocessed"
        return f"results/{study}/{stage}/{folder}/values.npz"

    def all_values(self, study: str) -> list[str]:
        """Those of each entry."""
        return [self.values(study, folder) for folder in self.entries(study)]

    def built(self, study: str) -> list[str]:
        """The trees and networks of the entries that ask for them."""
        kinds = {folder: built_as(self.view(study, folder)) for folder in self.entries(study)}
        return [f"results/{study}/{kind}s/{folder}/values.npz" for folder, kind in kinds.items() if kind]

    def fusions(self, study: str) -> list[str]:
        """The clusters of each method."""
        return [f"results/{study}/fusion/{method}/labels.tsv" for method in self.settings(study)["methods"]]

    def log_rank(self, study: str) -> list[str]:
        """The tests of survival, if the study has any."""
        return [f"results/{study}/evaluation/log_rank.tsv"] * ("survival" in self.settings(study))

    def export(self, study: str) -> list[str]:
        """The file for muon and scanpy, if the study has clusters."""
        return [f"results/{study}/study.h5mu"] * bool(self.settings(study)["methods"])

    def analyses(self, study: str) -> list[str]:
        """The last outputs of the analyses that the settings ask for."""
        settings = self.settings(study)
        wanted = {
            "view_groups.tsv": settings["compare"]["routes"],
            "clusters.tsv": settings["methods"],
            "evaluation/markers.tsv": settings["methods"],
            "evaluation/log_rank.tsv": "survival" in settings,
            "evaluation/clinical.tsv": settings["methods"] and "clinical" in settings,
            "evaluation/pathways.tsv": "gene_sets" in settings,
            "predictions.tsv": "predict" in settings,
        } | {f"validation/{cohort}/clusters.tsv": True for cohort in settings.get("validate", ())}
        return [f"results/{study}/{name}" for name, is_wanted in wanted.items() if is_wanted]

    def targets(self, studies: Iterable[str]) -> list[str]:
        """These studies from their first stage to their last, and the page that lists them."""
        ends = ([*self.preprocessed(study), report_of(study)] for study in studies)
        return [*(path for paths in ends for path in paths), INDEX]

    # The overview of all studies.

    @property
    def scorecard(self) -> list[str]:
        """The scorecard, if a paper's study is asked for."""
        return [SCORECARD] if self.requested_papers else []

    @property
    def workflow_figure(self) -> list[str]:
        """Figure 1, which belongs to the target ``paper``."""
        return [WORKFLOW_FIGURE] if self._is_target("paper") else []

    @property
    def finished(self) -> dict[str, float]:
        """The studies to show: those asked for and, with the time of their report, those run before."""
        reports = {
            name: Path(report_of(name)) for name in self.studies.settings if name not in self.requested
        }
        earlier = {
            name: report.stat().st_mtime
            for name, report in reports.items()
            if report.exists() and report.with_name("settings.json").exists()
        }
        return dict.fromkeys(self.requested, 0.0) | earlier

    def closing_words(self) -> str:
        """Each study's answer, where it lies, and what ``paper`` would add."""
        lines = []
        for name in self.requested:
            if (answer := Path(report_of(name)).with_name("answer.txt")).exists():
                headlines = answer.read_text(encoding="utf-8").splitlines()
                wrapped = (
                    fill(line, 100, initial_indent="  - ", subsequent_indent="    ") for line in headlines
                )
                lines += ["", self.settings(name)["title"], *wrapped, f"  {report_of(name)}"]
        others = {INDEX: "all studies"} | dict.fromkeys(self.scorecard, "published values beside ours")
        lines += [""] * bool(lines) + [
            f"{path}: {what}" for path, what in others.items() if Path(path).exists()
        ]
        missing = [name for name in self.studies.paper if name not in self.finished]
        if lines and self.scorecard and missing:
            lines.append(
                f"\nThe target `paper` would add Figure 1 and the studies {', '.join(missing)}, "
                "with downloads of up to 8 GB."
            )
        ending = f"Finished in {Path.cwd()}. Tables and figures lie beside each report."
        text = "\n".join([*lines, ending, ""]) if lines else ""
        return "".join(letter for letter in text if letter.isprintable() or letter == "\n")  # users' names


def _owner(method: str) -> str:
    """Single views are clustered by the default method."""
    return DEFAULT_METHOD if method == SINGLE_VIEWS else method


def _may_be_turned(view: Settings) -> bool:
    """Whether an entry may be a table whose entities are on a side that only the other files can show."""
    stated = view.keys() & {"entities", "split_by"} or view.get("kind", "table") != "table"
    path = Path(view["path"]).expanduser()
    return not stated and format_of(path) in ("text", "excel", "parquet") and not triplets(path)
