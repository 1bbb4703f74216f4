"""The manual's links lead somewhere, and it names all that a user can set or call."""

import re
from pathlib import Path

import pytest
import yaml

import omicweave as ow
from omicweave.fusion.registry import METHODS, method_named
from omicweave.io.formats import FORMATS
from omicweave.preprocess.transforms import TRANSFORMS
from omicweave.views.assays import ASSAYS

ROOT = Path(__file__).parents[1]
MANUAL = [ROOT / "README.md", ROOT / "config" / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PAGES = [*MANUAL, ROOT / "CHANGELOG.md", ROOT / "results" / "README.md"]


def prose(page):
    return re.sub(r"(?s)```.*?```", "", page.read_text())


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    """Each local link's file and anchor."""
    targets = (target.partition("#") for target in re.findall(r"\]\((?!https?:)(.*?)\)", prose(page)))
    return [((page.parent / name).resolve() if name else page, anchor) for name, _, anchor in targets]


def settings(schema):
    if isinstance(schema, dict):
        yield from schema.get("properties", ())
        for part in schema.values():
            yield from settings(part)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for path, anchor in links(page):
        assert path.exists(), path
        assert not anchor or anchor in anchors(path), f"{path}#{anchor}"


def test_the_readme_links_every_page_and_every_picture_is_used_and_small():
    assert {path.resolve() for path in MANUAL[1:]} <= {path for path, _ in links(MANUAL[0])}
    used = {path for page in MANUAL for path, _ in links(page)}
    for picture in ROOT.glob("docs/pictures/*"):
        assert picture.resolve() in used
        assert picture.stat().st_size < 150_000, picture


def test_the_pages_that_code_and_configs_name_exist():
    patterns = (
        "scripts/**/*.py",
        "config/**/*.yaml",
        "profiles/*/*.yaml",
        "rules/*.smk",
        "tests/*.sh",
        "*.lock",
    )
    files = (path for pattern in patterns for path in ROOT.glob(pattern))
    named = ((path.name, page) for path in files for page in re.findall(r"docs/[\w-]+\.md", path.read_text()))
    assert [(name, page) for name, page in named if not (ROOT / page).exists()] == []


def test_every_setting_choice_rule_and_public_name_is_in_the_manual():
    written = " ".join(code for page in MANUAL for code in re.findall("`(.*?)`", prose(page)))
    names = {*settings(yaml.safe_load((ROOT / "config" / "schema.yaml").read_text()))}
    names |= {*ow.__all__, *ASSAYS, *TRANSFORMS, *FORMATS, *METHODS}
    names |= {option for method in METHODS for option in method_named(method).options}
    names |= {
        rule for path in ROOT.glob("rules/*.smk") for rule in re.findall(r"(?m)^rule (\w+)", path.read_text())
    }
    assert names - set(re.findall(r"\w+", written)) == set()
