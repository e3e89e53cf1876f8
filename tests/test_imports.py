"""The package's modules import one another without a cycle."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import combitree

ROOT = Path(combitree.__file__).parent
MODULES = {
    ".".join(path.relative_to(ROOT.parent).with_suffix("").parts).removesuffix(".__init__"): path
    for path in ROOT.rglob("*.py")
}


def imported_by(path):
    """At the top level, and so not for type checking alone or inside a function."""
    for node in ast.parse(path.read_text(encoding="utf-8")).body:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            for name in (f"{node.module}.{alias.name}" for alias in node.names):
                yield name if name in MODULES or name == "combitree._core" else node.module


def test_no_module_imports_itself_through_others():
    graph = {name: set(imported_by(path)) & set(MODULES) for name, path in MODULES.items()}
    order = list(TopologicalSorter(graph).static_order())  # Raises at a cycle, and names it.
    assert order.index("combitree.combination.combiner") < order.index("combitree.combination.tree")
