import textwrap

import pytest

from sealmote.home.overview import overview


@pytest.fixture
def enrol(home):
    """Enrols porch, with that text as its app."""

    def enrol(source, **choices):
        (home.folder / "porch.py").write_text(textwrap.dedent(source).lstrip())
        if "porch" not in home.settings().nodes:
            home.add_node("porch", {"app": "porch.py"} | choices)

    return enrol


@pytest.fixture
def listed(home):
    return lambda: overview(home)["nodes"][0]
