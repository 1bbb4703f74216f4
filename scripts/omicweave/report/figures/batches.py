"""The figure of each view before and after its batches were removed."""

from collections.abc import Iterator

from omicweave.io.results import read_table
from omicweave.plot.axis import Scale, frame
from omicweave.plot.key import Key, legend
from omicweave.plot.maps import dots, has_shapes
from omicweave.plot.sheet import WIDTH, heading, split
from omicweave.report.answer_batches import SHARES
from omicweave.report.figures.figure import Captioned, StudyFigure, panels, study_figure
from omicweave.report.results import Results
from omicweave.report.wording import percent

_MOST_VIEWS = 6


def figures(results: Results) -> Iterator[StudyFigure]:
    """Yield those that the results allow."""
    if results.has(SHARES):
        yield batches(results)


@study_figure("batches", "Each view before and after correction")
def batches(results: Results) -> Captioned:
    """The views on their principal axes, coloured by the strongest factor that was removed."""
    shares = results.table(SHARES).sort_values("share_before", ascending=False, kind="stable")
    strongest = shares.drop_duplicates("view")
    shown = strongest.head(_MOST_VIEWS).sort_index()
    maps = read_table(results.path("prepared/details/batch_maps.tsv"), index="id", text=["level"])
    figure, cells = panels(shown["view"], 2, 185, width=WIDTH if len(shown) > 1 else 340)
    for cell, (_, row) in zip(cells, shown.iterrows(), strict=True):
        own = maps[maps["view"] == row["view"]]
        key = Key.given(own["level"], row["variable"])
        legend(cell, [key], shapes=has_shapes(len(own)))
        for ax, stage in zip(split(cell, (1, [1, 1])), ("before", "after"), strict=True):
            heading(ax, f"{stage.capitalize()}: {percent(row[f'share_{stage}'])} of variance")
            points = own[[f"{stage}_1", f"{stage}_2"]].to_numpy()
            frame(ax, Scale.around("PC 1", points[:, 0]), Scale.around("PC 2", points[:, 1]))
            dots(ax, points, list(own.index), key)
    caption = (
        f"Each point is one {results.entity}, on the first two principal components of a view, coloured by "
        "the strongest factor removed from it; the share of the view's variance that this explains is above. "
        "Colours that lie apart before, and mix after, show an effect that is gone."
    )
    if len(strongest) > len(shown):
        caption += f" These are the {len(shown)} most affected of {len(strongest):,} views."
    return figure, caption
