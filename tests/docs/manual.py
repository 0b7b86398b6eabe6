"""The project's pages, and the examples in them."""

import re
from typing import NamedTuple

from support import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("examples/*.md")])
_FENCED = re.compile(r"^( *)```(\w*)\n(.*?)^\1```$", re.DOTALL | re.MULTILINE)


class Example(NamedTuple):
    page: str
    text: str


def examples(language):
    return [
        Example(page.relative_to(ROOT).as_posix(), re.sub(f"(?m)^{indent}", "", text))
        for page in PAGES
        for indent, found, text in _FENCED.findall(page.read_text())
        if found == language
    ]


def first_example(page, language):
    return next(example.text for example in examples(language) if example.page == page)


def prose(page):
    return _FENCED.sub("", page.read_text())
