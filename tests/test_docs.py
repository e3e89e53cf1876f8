"""Every Python example in the manual runs, page by page."""

import re
import shutil
from pathlib import Path

import matplotlib
import pytest
from matplotlib import pyplot

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", [*filter(examples, PAGES)], ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "tests/readers/fixtures", tmp_path / "tests/readers/fixtures")
    monkeypatch.chdir(tmp_path)
    matplotlib.use("agg")
    names = {}
    for example in examples(page):
        exec(compile(example, page.name, "exec"), names)
    pyplot.close("all")
    assert any("combitree" in getattr(value, "__module__", "") for value in names.values())


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
