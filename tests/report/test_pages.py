"""The pages, as a real browser shows them."""

import hashlib
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from omicweave.io.archive import save_views
from omicweave.io.results import read_table, write_table
from omicweave.plot.style import FOUND
from omicweave.report import answer, explorer, packing
from omicweave.report.figures.clusters import on_a_plane
from omicweave.report.page import render
from omicweave.report.results import Results
from omicweave.report.table import Table
from omicweave.stages.report import write_index, write_report

pytestmark = pytest.mark.xdist_group("report")

WIDTH = "document.documentElement.scrollWidth"
TRAP = "</script><b>%{x}</b><a href='a'>&amp;<br>"


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="needs playwright")
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if program is None:
        pytest.skip("needs chromium on the PATH")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=program)
        yield browser
        browser.close()


@pytest.fixture
def visit(browser):
    """Open a page offline. Anything but a page of results that it loads, runs or logs fails the test."""
    page, events = browser.new_page(offline=True), []
    page.set_default_timeout(60_000)
    page.on("request", lambda request: request.is_navigation_request() or events.append(request.url[:80]))
    page.on("console", lambda message: events.append(message.text))
    page.on("pageerror", lambda error: events.append(error.message))
    page.on("dialog", lambda dialog: (events.append(dialog.message), dialog.dismiss()))

    def visit(path, width=1100):
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(path.as_uri())
        return page

    yield visit
    page.close()
    assert events == []


def test_a_report_opens_alone_with_its_answer_first(visit, marked_up, tmp_path):
    page = visit(Path(shutil.copy(marked_up.folder / "report.html", tmp_path)))
    first = page.locator("h2").first
    assert first.inner_text() == "The patients form 3 stable clusters"
    assert first.bounding_box()["y"] < 300
    figures = len(list((marked_up.folder / "figures").glob("*.png")))
    assert page.evaluate("[...document.images].filter(image => image.naturalWidth > 500).length") == figures
    assert all(len(caption) > 100 for caption in page.locator("figcaption").all_inner_texts())
    assert page.evaluate("[...document.links].every(link => document.querySelector(link.hash))")
    text = page.inner_text("main")
    assert hashlib.sha256(Path(marked_up.settings["labels"]).read_bytes()).hexdigest() in text
    for expected in (
        "<constant>",
        "leaves out 9",
        f"pandas {pd.__version__}",
        "stability: 4",
        "We analysed 4 tables",
    ):
        assert expected in text


def test_a_long_answer_keeps_its_clusters_and_cautions_whole(marked_up, monkeypatch):
    monkeypatch.setattr(answer, "_SHORT_ANSWER", 0)
    first, *others = answer.placed_answer(Results(marked_up.folder))
    assert not first.section
    assert all(own.finding.caution == (not own.section) for own in others)
    where = {own.finding.headline: own[1:] for own in others}
    assert where["The clusters differ in “<u>age</u>”"] == ("outcome", True)
    assert where["9 of the 60 patients are missing from some view"] == ("data", False)


def test_users_names_stay_text(visit, marked_up):
    page = visit(marked_up.folder / "report.html")
    assert page.inner_text("h1") == marked_up.settings["title"]
    assert page.title().startswith(marked_up.settings["title"])
    assert page.locator("b, i, u, [onerror], script:not([type])").count() == 0
    cells = page.locator("td").all_inner_texts()
    assert set(marked_up.settings["views"]) <= set(cells)


def test_a_report_fits_a_phone_and_a_sheet_of_paper(visit, marked_up):
    page = visit(marked_up.folder / "report.html", width=360)
    assert page.evaluate(WIDTH) == 360
    page.set_viewport_size({"width": 688, "height": 800})  # A4 less its margins
    page.emulate_media(media="print")
    assert page.evaluate(WIDTH) == 688
    assert page.locator("nav:visible, input:visible, select:visible, .more:visible").count() == 0


def test_the_index_shows_the_scorecard_and_leads_to_the_reports(visit, marked_up, results, tmp_path):
    rows = [
        ("one", "ARI", "0.50", "0.50", "match"),
        ("one", "<b>", "3", "4", "differs"),
        ("two", "n", "007", None, "not run"),
    ]
    write_table(
        pd.DataFrame(rows, columns=["study", "item", "published", "obtained", "status"]), tmp_path / "r.tsv"
    )
    write_index(results, results / "index.html", ["marked_up"], tmp_path / "r.tsv")
    page = visit(results / "index.html", width=360)
    assert page.evaluate(WIDTH) == 360
    assert page.locator("td").all_text_contents() == [cell or "–" for row in rows for cell in row[1:]]
    assert page.get_by_role("cell", name="differs").is_visible()
    page.locator("h2 a").click()
    assert page.inner_text("h1") == marked_up.settings["title"]


def test_an_index_of_own_studies_has_no_scorecard(marked_up, results, tmp_path):
    write_index(results, tmp_path / "index.html", ["marked_up"])
    html = (tmp_path / "index.html").read_text(encoding="utf-8")
    assert "The patients form 3 stable clusters" in html
    assert "scorecard" not in html


def page_without_figures(study, tmp_path, **changes):
    folder = shutil.copytree(study.folder, tmp_path / "copy", ignore=shutil.ignore_patterns("figures"))
    write_table(
        pd.DataFrame(columns=["figure", "section", "title", "caption"]), folder / "figures/captions.tsv"
    )
    write_report(folder, study.settings | changes, folder / "report.html", folder / "settings.json")
    return folder / "report.html"


def opened_map(page, place=0):
    page.locator(".explorer").nth(place).scroll_into_view_if_needed()
    (holder := page.locator(".explorer").nth(place)).and_(page.locator("[aria-busy=false]")).wait_for()
    return holder


def drawn(holder, part):
    """Something of the points that stand out, in the order of their IDs."""
    trace = holder.locator(".plot").evaluate(f"plot => [plot.data[1].customdata, plot.data[1].{part}]")
    return pd.Series(trace[1], trace[0]).sort_index().tolist()


def values_shown(holder):
    return dict(zip(*(holder.locator(tag).all_text_contents() for tag in ("dt", "dd")), strict=True))


def test_every_control_of_the_map_works(visit, marked_up):
    results = Results(marked_up.folder)
    page, ids = visit(marked_up.folder / "report.html"), results.membership.index
    holder, clusters = opened_map(page), results.clusters("weave")
    assert "labels, survival and clinical values of each patient" in page.inner_text(".personal")
    _, places = on_a_plane(results.table("fusion/weave/embedding.tsv", "id"))
    np.testing.assert_allclose(np.column_stack([drawn(holder, "x"), drawn(holder, "y")]), places, rtol=1e-3)
    assert drawn(holder, "marker.color") == [FOUND[cluster - 1] for cluster in clusters]

    holder.locator(".point").first.hover(force=True)
    who, values = holder.locator(".tip strong").text_content(), values_shown(holder)
    time = results.table("prepared/survival.tsv", "id")["time"][who]
    assert (values["Cluster"], values["<b>kind</b>"]) == (str(clusters[who]), results.labels.loc[who].iloc[0])
    assert float(values["Survival: time"]) == pytest.approx(time, rel=1e-3)
    assert {"Confidence", "<u>age</u>"} < set(values)
    holder.locator(".point").first.click(force=True)
    assert holder.get_by_label("Find by ID").input_value() == who

    holder.locator(".legend button").nth(1).press("Enter")
    assert drawn(holder, "customdata") == np.flatnonzero(clusters == 2).tolist()
    groups = holder.locator("optgroup").evaluate_all("groups => groups.map(group => group.label)")
    assert groups == ["Found", "Labels", "Survival", "Clinical", "Technical", "Markers"]
    holder.get_by_label("Colour by").select_option(label="<b>kind</b>")
    legend = {text[1:] for text in holder.locator(".legend button").all_text_contents()}
    assert legend == {f"{name} (20)" for name in results.labels.iloc[:, 0]}
    holder.get_by_label("Colour by").select_option(label="<u>age</u>")
    ages = read_table(marked_up.settings["clinical"], index="id")["<u>age</u>"]
    assert drawn(holder, "marker.color") == ages[ids].tolist()

    holder.get_by_label("Colour by").select_option(label="Cluster")
    holder.get_by_label("Number of clusters").select_option(label="2")
    two = results.table("fusion/weave/solutions.tsv", "id")["2"]
    assert drawn(holder, "marker.color") == [FOUND[cluster - 1] for cluster in two]
    summary = holder.locator(".summary").inner_text()
    assert f"2 clusters of {(two == 1).sum()} and {(two == 2).sum()} patients. " in summary
    assert explorer._VERDICTS[results.by_clusters["verdict"][2]] in summary
    assert summary.endswith("The rest of the report is about the 3 clusters by weave.")
    holder.get_by_label("Method").select_option(label="MFA")
    assert len(drawn(holder, "x")) == 51

    left_out = ids.difference(results.clusters("mfa").index)[-1]
    for typed, name, reply in (
        (left_out.upper(), left_out, "This method left it out."),
        ("<img", "", "20 IDs match."),
        ("nobody", "", "No ID on this map matches."),
    ):
        holder.get_by_label("Find by ID").fill(typed)
        assert [holder.locator(part).text_content() for part in (".name", ".found")] == [name, reply]

    def width():
        return np.ptp(holder.locator(".plot").evaluate("plot => plot.layout.xaxis.range"))

    whole, buttons = width(), holder.locator(".modebar-btn")
    buttons.nth(2).click()
    assert width() < 0.6 * whole
    buttons.nth(4).click()
    assert width() == pytest.approx(whole, rel=0.05)
    assert page.locator("b, i, u, [onerror]").count() == 0
    page.set_viewport_size({"width": 360, "height": 800})
    page.wait_for_function(f"() => {WIDTH} === 360")


def test_a_comparison_has_maps_of_its_views_and_nodes(visit, networks, tmp_path):
    page = visit(page_without_figures(networks, tmp_path))
    assert page.locator(".explorer h3").all_inner_texts() == ["Map of the networks", "Map of the nodes"]
    assert page.locator(".personal").count() == 0
    holder = opened_map(page)
    holder.get_by_label("Find by ID").fill("net_5")
    assert values_shown(holder)["Group"] == "2"
    assert len(drawn(opened_map(page, 1), "x")) == len(Results(networks.folder).membership)
    assert not re.findall(r"\bentit(?:y|ies)\b", page.inner_text("main"), re.IGNORECASE)


def test_a_page_with_nothing_to_explore_lacks_the_library(networks, tmp_path):
    compare = networks.settings["compare"] | {"routes": ["kernel"]}
    assert page_without_figures(networks, tmp_path, compare=compare).stat().st_size < 100_000


def test_without_scripts_the_report_reads_whole_and_shows_no_control(browser, marked_up):
    page = browser.new_page(java_script_enabled=False)
    page.goto((marked_up.folder / "report.html").as_uri())
    text = page.inner_text("main").replace(page.inner_text("pre"), "")
    assert "The first 30 of 60 rows." in text
    assert page.locator("input:visible, select:visible, button:visible, .explorer:visible").count() == 0
    assert not re.findall(r"\bentit(?:y|ies)\b", text, re.IGNORECASE)
    page.close()


def test_tables_sort_and_search_all_that_they_carry(visit, tmp_path):
    rows = pd.DataFrame({"feature": [f"g{number}" for number in range(2499)] + [TRAP], "p_value": 0.5})
    rows = rows.iloc[[*range(99), -1, *range(99, 2499)]].assign(p_value_is_bound=False)
    rows.iloc[[40, 41, 42, 43, 0], 1] = [0.001, 0.001, 2e-9, 0.04, np.nan]
    rows.iloc[41, 2] = True
    ratios = pd.DataFrame({"ratio": ["1,200 (3 to 9)", "not reached", "∞", "−3.5", "90%", "−12"]})
    parts = [
        Table("data", "Genes", "", "a.tsv", rows),
        Table("data", "Ratios", "", "b.tsv", ratios),
        Table("data", "Table 1", "", "c.tsv", rows.head(40), laid_out=True),
    ]
    empty = dict.fromkeys(("findings", "figures", "explorers", "notes"), ()) | {"versions": {}}
    empty |= dict.fromkeys(
        ("title", "overview", "personal", "library", "nothing_dropped", "methods", "settings")
    )
    html = render("study.html", entity="gene", sections={"data": "Data"}, tables=parts, **empty)
    (tmp_path / "page.html").write_text(html, encoding="utf-8")
    genes, ratios, laid_out = visit(tmp_path / "page.html").locator(".table").all()

    def column(table, place):
        return table.locator(f"td:nth-child({place})").all_text_contents()

    (by_p := genes.get_by_role("button", name="p", exact=True)).press("Enter")
    assert column(genes, 2)[:5] == ["2e−9", "< 0.001", "0.001", "0.04", "0.5"]
    assert "holds only the first 2,000 of 2,500 rows" in genes.inner_text()
    by_p.press("Space")
    assert genes.locator("th").nth(1).get_attribute("aria-sort") == "descending"
    assert column(genes, 2) == ["0.5"] * 30
    by_p.click()
    assert column(genes, 1)[:2] == ["g0", "g1"]
    genes.get_by_role("searchbox").fill("<B>")
    assert column(genes, 1) == [TRAP]
    genes.get_by_role("searchbox").fill("g19")
    genes.get_by_role("button", name="Show 110 rows").click()
    assert len(column(genes, 1)) == 110
    ratios.get_by_role("button").click()
    assert column(ratios, 1) == ["−12", "−3.5", "90%", "1,200 (3 to 9)", "∞", "not reached"]
    assert (len(column(laid_out, 1)), laid_out.locator("button, input").count()) == (40, 0)


def grown(study, folder, size):
    """A study's results with so many entities, 50 clinical variables of noise and 25 figures."""
    shutil.copytree(study.folder, folder)
    rng, ids = np.random.default_rng(0), pd.Index([f"{TRAP}{number}" for number in range(size)], name="id")
    for name in ("membership", *(f"fusion/weave/{own}" for own in ("labels", "solutions", "embedding"))):
        table = read_table(folder / f"{name}.tsv").iloc[np.arange(size) % 60, 1:].set_axis(ids)
        write_table(
            table + rng.normal(0, 0.1, table.shape) if "embed" in name else table, folder / f"{name}.tsv"
        )
    clinical = pd.DataFrame(rng.normal(size=(size, 50)), ids).add_prefix(TRAP)
    save_views({"clinical": clinical}, folder / "prepared/clinical.npz")
    captions = read_table(folder / "figures/captions.tsv").iloc[np.arange(25) % 12]
    for number, name in enumerate(captions["figure"]):
        shutil.copy(folder / f"figures/{name}.png", folder / f"figures/{number}.png")
    write_table(captions.assign(figure=range(25)), folder / "figures/captions.tsv")
    settings = {key: value for key, value in study.settings.items() if key != "labels"} | {
        "methods": ["weave"]
    }
    write_table(read_table(folder / "ari.tsv").head(0), folder / "ari.tsv")
    write_report(folder, settings, folder / "report.html", folder / "settings.json")
    return folder / "report.html"


def test_a_page_of_20000_shows_them_all_and_stays_under_10_mb(visit, marked_up, tmp_path):
    path = grown(marked_up, tmp_path / "large", 20_000)
    assert path.stat().st_size < 10_000_000
    page = visit(path)
    holder = opened_map(page)
    assert page.evaluate("[...document.images].filter(image => image.naturalWidth > 500).length") == 25
    assert holder.locator(".point").count() == 20_000
    holder.get_by_label("Find by ID").fill(f"{TRAP}19999")
    assert holder.locator(".name").text_content() == f"{TRAP}19999"
    assert {f"{TRAP}{number}" for number in range(50)} < set(values_shown(holder))
    assert page.locator("b, a[href=a]").count() == 0


def test_a_page_gives_way_to_stay_within_its_size(marked_up, tmp_path, monkeypatch):
    monkeypatch.setattr(packing, "_SHARED_BYTES", 0)
    monkeypatch.setattr(packing, "_LEAST_FOR_IMAGES", 60_000)
    sources = packing.packed_images(sorted(marked_up.folder.glob("figures/*.png"))[:3])
    assert 30_000 < sum(map(len, sources)) <= 60_000
    noise = np.random.default_rng(0).random((2000, 10)).astype(str).tolist()
    assert 30_000 < len(packing.packed_rows(noise)) <= 50_000
    size = page_without_figures(marked_up, tmp_path / "whole", methods=["weave"]).stat().st_size
    monkeypatch.setattr("omicweave.stages.report.PAGE_BYTES", size - 1000)
    html = page_without_figures(marked_up, tmp_path, methods=["weave"]).read_bytes()
    assert len(html) <= size - 1000
    assert b"Variables left out to keep the page small" in html
