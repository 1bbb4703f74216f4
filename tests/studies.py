"""Run a study's stages in this process, as the workflow would."""

from pathlib import Path

from omicweave.comparison.routes import leading_first
from omicweave.fusion.registry import SINGLE_VIEWS
from omicweave.io.results import write_table
from omicweave.stages.align import align_study
from omicweave.stages.build_tree import build_trees
from omicweave.stages.clusterings import read_fusions, read_single_views
from omicweave.stages.compare import compare_study, write_view_groups
from omicweave.stages.data import make_data
from omicweave.stages.evaluate import evaluate_study
from omicweave.stages.features import describe_clusters, enrich_pathways
from omicweave.stages.fuse import fuse_study
from omicweave.stages.graphical_lasso import build_networks
from omicweave.stages.orient import orient_study
from omicweave.stages.outcomes import analyse_survival, tabulate_clinical
from omicweave.stages.predict import predict_study
from omicweave.stages.preprocess import preprocess_entry
from omicweave.stages.remove_batches import correct_entry
from omicweave.stages.validate import validate_cohort
from omicweave.workflow.config import built_as, load_studies
from omicweave.workflow.plan import Plan

CONFIG = Path(__file__).resolve().parents[1] / "config"


def prepare(folder, study):
    """Take a study as far as aligning, in the folder that is named after it; return its settings."""
    name = folder.name
    plan = Plan(load_studies({"studies": {name: study}}, CONFIG), is_target=lambda rule: False)
    settings, values, built = plan.settings(name), [], []
    if "source" in settings:
        make_data(plan.source_settings(name), folder / "data")
    orientation = folder / "orientation.tsv" if plan.orientation(name, *plan.entries(name)) else None
    if orientation:
        orient_study(plan.orientation_settings(name), orientation)
    for entry in plan.entries(name):
        own = folder / "preprocessed" / entry
        preprocess_entry(
            plan.preprocess_settings(name, entry), plan.view_patterns(name, entry), own, orientation
        )
        if plan.removed(name, entry):
            before, own = own, folder / "corrected" / entry
            correct_entry(plan.correction_settings(name, entry), plan.view_patterns(name, entry), before, own)
        values.append(own)
        if kind := built_as(plan.view(name, entry)):
            built.append(folder / f"{kind}s" / entry)
            {"tree": build_trees, "network": build_networks}[kind](
                plan.build_settings(name, entry), own, built[-1]
            )
    align_study(
        settings | plan.align_settings(name),
        preprocessed=values,
        built=built,
        orientation=orientation,
        source=folder / "data" if "source" in settings else None,
        prepared=folder / "prepared",
        members=folder / "membership.tsv",
        **{key: folder / f"{key}.tsv" for key in ("views", "needs", "dropped")},
    )
    return settings


def fuse_and_evaluate(folder, settings):
    homes = {method: folder / "fusion" / method for method in settings["methods"]}
    for method in (*homes, SINGLE_VIEWS):
        fuse_study(settings, method, folder / "prepared", folder / "fusion" / method)
    prepared, alone = folder / "prepared", folder / "fusion" / SINGLE_VIEWS / "labels.tsv"
    fusions = read_fusions(homes)

    def write(tables):
        for name, table in tables.items():
            home = folder if name in ("clusters", "ari", "methods") else folder / "evaluation"
            write_table(table, home / f"{name}.tsv")

    write(describe_clusters(settings, prepared, homes))
    if "survival" in settings:
        write(analyse_survival(settings, prepared, fusions, read_single_views(alone)))
    if "clinical" in settings:
        write(tabulate_clinical(settings, prepared, fusions))
    if gene_sets := settings.get("gene_sets"):
        write(enrich_pathways(settings, gene_sets, prepared, homes))
    log_rank = folder / "evaluation" / "log_rank.tsv" if "survival" in settings else None
    write(
        evaluate_study(
            prepared=prepared,
            members=folder / "membership.tsv",
            homes=homes,
            single_views=alone,
            log_rank=log_rank,
        )
    )
    for cohort in settings.get("validate", ()):
        validate_cohort(settings, cohort, prepared, homes, folder / "validation" / cohort)
    if "predict" in settings:
        predict_study(settings, list(homes.values()), folder / "predictions.tsv")


def analyse(folder, study):
    """Write a study's result tables into the folder that is named after it; return its settings."""
    settings = prepare(folder, study)
    routes = {route: folder / "compare" / route for route in leading_first(settings["compare"]["routes"])}
    for route, own in routes.items():
        compare_study(settings | settings["compare"], route, folder / "prepared", own)
    if routes:
        write_view_groups(
            {route: own / "view_groups.tsv" for route, own in routes.items()}, folder / "view_groups.tsv"
        )
    if settings["methods"]:
        fuse_and_evaluate(folder, settings)
    return settings
