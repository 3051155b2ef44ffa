"""Each source file and folder that the manual names is in the tree."""

import re

import pytest

from helpers import CHECKOUT

PACKAGE = CHECKOUT / "harness/tensorcase"
PAGES = [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/*.md"))]
ABOUT_THE_CODE = ("architecture.md", "development.md", "extending.md")
SOURCE_FOLDERS = {"harness", "tests", "benchmarks", "docs", *(path.parent.name for path in PACKAGE.glob("*/*.py"))}
ONLY_IN_THE_WHEEL = "tensorcase/corpus/"


def source_paths(page):
    """Return the paths in a page's code spans. In a guide, one outside our source folders is the reader's own."""
    words = " ".join(re.findall(r"`([^`\n]+)`", page.read_text())).split()
    paths = [word for word in words if re.fullmatch(r"[\w.*/-]+(\.py|\.toml|/)", word) and word != ONLY_IN_THE_WHEEL]
    return [path for path in paths if page.name in ABOUT_THE_CODE or path.partition("/")[0] in SOURCE_FOLDERS]


def exists(path):
    """Whether the path is in the checkout, or anywhere in the package. NAME stands for a framework."""
    pattern = path.replace("NAME", "torch")
    return any(CHECKOUT.glob(pattern)) or any(PACKAGE.rglob(pattern))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_source_path_that_a_page_names_exists(page):
    assert [path for path in source_paths(page) if not exists(path)] == []
