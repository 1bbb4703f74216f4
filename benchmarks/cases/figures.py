"""Figures and the report: the costly panels beside their peers, then whole studies."""

import json

from harness import Case, Python


def write_graph(folder, size):
    """A complete graph of six unequal communities, as a fusion leaves it."""
    import numpy as np

    rng = np.random.default_rng(0)
    points = 2 * rng.normal(size=(6, 10))[rng.geometric(0.4, size) % 6] + rng.normal(size=(size, 10))
    squared = np.add.outer(*[(points**2).sum(axis=1)] * 2) - 2 * points @ points.T
    np.save(folder / "graph.npy", np.exp(-squared / 20) * (1 - np.eye(size)))


def our_layout(folder):
    import numpy as np

    from omicweave.plot.layout import kamada_kawai

    strengths = np.load(folder / "graph.npy")
    return lambda: kamada_kawai(strengths)


def networkx_layout(folder):
    import networkx
    import numpy as np

    strengths = np.load(folder / "graph.npy")
    graph = networkx.from_numpy_array(np.where(strengths > 0, strengths, np.inf) ** -0.5)
    return lambda: networkx.kamada_kawai_layout(graph)


def write_tree(folder, size):
    import numpy as np

    from omicweave.cluster.linkage import linkage_of_points

    points = np.random.default_rng(0).exponential(size=(size, 3)).round(1)  # skewed, and full of ties
    np.save(folder / "linkage.npy", linkage_of_points(points))


def our_dendrogram(folder):
    import numpy as np

    from omicweave.plot.dendrogram import dendrogram
    from omicweave.plot.sheet import sheet
    from omicweave.report.figures.figure import StudyFigure

    linkage = np.load(folder / "linkage.npy")
    names = [f"leaf {leaf}" for leaf in range(len(linkage) + 1)]

    def draw():
        figure, (ax,) = sheet((200, [1]))
        dendrogram(ax, linkage, names)
        return figure, ""

    return lambda: StudyFigure("ours", "", "", draw).save(folder)


def scipy_dendrogram(folder):
    import numpy as np
    from matplotlib import rcParams
    from matplotlib.figure import Figure
    from scipy.cluster.hierarchy import dendrogram

    rcParams.update({"pdf.fonttype": 42, "svg.fonttype": "none"})  # editable text, as ours has

    linkage = np.load(folder / "linkage.npy")

    def draw():
        figure = Figure((7.2, 2.95), dpi=200)
        dendrogram(linkage, ax=figure.subplots(), no_labels=True)
        figure.savefig(folder / "scipy.pdf")
        figure.savefig(folder / "scipy.svg")
        figure.savefig(folder / "scipy.png")

    return draw


def write_study(folder, entities, views):
    """Analyse a study with labels, survival and a partial view, and draw the figures that its page needs."""
    import sys

    import numpy as np
    import pandas as pd

    from harness import ROOT

    sys.path.append(str(ROOT / "tests"))
    from studies import analyse

    rng, ids = np.random.default_rng(0), pd.Index([f"patient {row}" for row in range(entities)], name="id")
    classes = rng.geometric(0.4, entities) % 5
    for view in range(views):
        table = pd.DataFrame(rng.normal(size=(5, 20))[classes] + rng.normal(size=(entities, 20)), ids)
        table.add_prefix("gene ").iloc[entities // 5 * (view == 0) :].to_parquet(folder / f"{view}.parquet")
    annotations = {
        "labels": pd.DataFrame({"subtype": [f"type {number}" for number in classes]}, ids),
        "survival": pd.DataFrame(
            {"time": rng.exponential(1 + classes), "event": rng.integers(2, size=entities)}, ids
        ),
    }
    for name, table in annotations.items():
        table.to_csv(folder / f"{name}.tsv", sep="\t")
    study = {name: str(folder / f"{name}.tsv") for name in annotations}
    study |= {
        "views": {"omic": {"path": str(folder / "*.parquet"), "entities": "rows"}},
        "clusters": 5,
        "stability": 2,
    }
    (folder / "settings.json").write_text(json.dumps(analyse(folder / "study", study)))
    all_figures(folder)()


def write_many_entities(folder, size):
    write_study(folder, size, 3)


def write_many_views(folder, size):
    write_study(folder, 50, size)


def all_figures(folder):
    from omicweave.stages.figures import draw_figures

    settings = json.loads((folder / "settings.json").read_text())
    return lambda: draw_figures(folder / "study", folder / "study" / "figures", settings)


def report(folder):
    from omicweave.stages.report import write_report

    settings = json.loads((folder / "settings.json").read_text())
    return lambda: write_report(folder / "study", settings, folder / "report.html", folder / "saved.json")


CASES = [
    Case(
        "layout",
        "Kamada-Kawai layout of a complete graph (nodes)",
        sizes=(125, 1248),
        write_input=write_graph,
        ours=Python("omicweave", our_layout),
        peers=[Python("NetworkX", networkx_layout, up_to=300)],
    ),
    Case(
        "dendrogram",
        "A dendrogram as PDF, SVG and PNG (leaves)",
        sizes=(2000, 20_000),
        write_input=write_tree,
        ours=Python("omicweave", our_dendrogram),
        peers=[Python("SciPy + Matplotlib", scipy_dendrogram)],
    ),
    Case(
        "figures",
        "All figures of 3 views (entities)",
        (1000, 10_000),
        write_many_entities,
        Python("omicweave", all_figures),
    ),
    Case(
        "figures_views",
        "All figures of 50 entities (views)",
        (100, 1000),
        write_many_views,
        Python("omicweave", all_figures),
    ),
    Case(
        "report",
        "The report of 3 views (entities)",
        (1000, 10_000),
        write_many_entities,
        Python("omicweave", report),
    ),
]
