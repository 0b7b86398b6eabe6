import re
import subprocess

import pytest

from docs.manual import PAGES, prose
from support import ROOT


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.*)$", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    for link in re.findall(r"\]\(([^)]+)\)", prose(page)):
        if "://" not in link:
            path, _, anchor = link.partition("#")
            yield (page.parent / path).resolve() if path else page, anchor


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_leads_somewhere(page):
    broken = [
        (target, anchor)
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_the_readme_lists_every_page():
    listed = {target for target, _ in links(ROOT / "README.md")}
    assert set(ROOT.glob("docs/**/*.md")) - listed == set()


def test_pages_that_messages_and_comments_name_exist():
    search = ["git", "grep", "-ohE", r"\bdocs/[a-z0-9/-]+\.md"]
    named = subprocess.check_output(search, cwd=ROOT, text=True).split()
    assert [page for page in named if not (ROOT / page).exists()] == []


def test_files_that_the_pages_name_exist():
    pattern = r"`((?:host|firmware|tests|tools|benchmarks|boards|make|examples)/[\w./-]+)`"
    named = {path for page in PAGES for path in re.findall(pattern, prose(page))}
    assert named
    assert [path for path in named if not (ROOT / path).exists()] == []
