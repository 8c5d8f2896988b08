"""The manual as MkDocs builds it."""
import json
import re
import subprocess
import sys
from urllib.parse import unquote

import pytest
import yaml

from program import ROOT, call


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    pytest.importorskip("mkdocs")
    folder = tmp_path_factory.mktemp("site")
    built = subprocess.run([sys.executable, "-m", "mkdocs", "build", "--site-dir", folder], cwd=ROOT, capture_output=True,
                           text=True)
    assert built.returncode == 0 and "not included" not in built.stderr, built.stderr
    return folder


def test_no_link_of_the_site_is_broken(site):
    pages = {path.name: path.read_text() for path in site.glob("*.html") if path.name != "404.html"}
    assert len(pages) > 30
    for name, text in pages.items():
        for path, anchor in re.findall(r'<(?:a|img) [^>]*(?:href|src)="(?!http)([^"#]*)#?([^"]*)"', text):
            assert (site / path).exists() and (not anchor
                                               or f'id="{unquote(anchor)}"' in pages[path or name]), f"{name}: {path}#{anchor}"


def test_the_sites_search_knows_the_pages(site):
    indexed = json.loads((site / "search/search_index.json").read_text())["docs"]
    assert any(entry["location"] == "plant.html#loads-and-wear" and "Finnie" in entry["text"] for entry in indexed)


def test_the_first_page_leads_to_all_the_others():
    linked = set(re.findall(r"\]\((\w+\.md)\)", (ROOT / "docs/index.md").read_text()))
    assert linked | {"index.md"} == {path.name for path in (ROOT / "docs").glob("*.md")}


def test_the_citation_has_the_programs_version():
    assert call("--version").stdout.split()[1] == yaml.safe_load((ROOT / "CITATION.cff").read_text())["version"]
