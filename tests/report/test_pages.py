"""The pages, as a real browser shows them."""

import hashlib
import shutil
from pathlib import Path

import pandas as pd
import pytest

from omicweave.io.results import write_table
from omicweave.stages.report import write_index

pytestmark = pytest.mark.xdist_group("report")

WIDTH = "document.documentElement.scrollWidth"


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
    page.on("request", lambda request: request.is_navigation_request() or events.append(request.url[:80]))
    page.on("console", lambda message: events.append(message.text))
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
    assert first.inner_text() == "The entities form 3 stable clusters"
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


def test_users_names_stay_text(visit, marked_up):
    page = visit(marked_up.folder / "report.html")
    assert page.inner_text("h1") == marked_up.settings["title"]
    assert page.title().startswith(marked_up.settings["title"])
    assert page.locator("script, b, i, u, [onerror]").count() == 0
    cells = page.locator("td").all_inner_texts()
    assert set(marked_up.settings["views"]) <= set(cells)


def test_a_report_fits_a_phone_and_a_sheet_of_paper(visit, marked_up):
    page = visit(marked_up.folder / "report.html", width=360)
    assert page.evaluate(WIDTH) == 360
    page.set_viewport_size({"width": 688, "height": 800})  # A4 less its margins
    page.emulate_media(media="print")
    assert page.evaluate(WIDTH) == 688
    assert not page.locator("nav").is_visible()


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
    assert "The entities form 3 stable clusters" in html
    assert "scorecard" not in html
