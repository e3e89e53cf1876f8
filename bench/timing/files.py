"""Reading, saving, loading and importing."""

import random
import subprocess
import sys
import tempfile
from pathlib import Path

import defusedxml.ElementTree
import lightgbm
import xgboost

from combitree import BoostedCombination, load, read_trees, save
from timing.measure import header, row, versus
from timing.shapes import Shape, problem


def pmml_forest(trees: int, depth: int, scaled: bool) -> str:
    """If `scaled`, it splits on standardised columns in single precision, as Pipelines do."""
    stem, rng = "z" if scaled else "x", random.Random(0)

    def node(level: int, test: str) -> str:
        field, cut = f'field="{stem}{level}"', rng.gauss()
        tests = ("lessOrEqual", "greaterThan") if level < depth else ()
        children = (f'<SimplePredicate {field} operator="{op}" value="{cut}"/>' for op in tests)
        return f'<Node score="{level}">{test}{"".join(node(level + 1, c) for c in children)}</Node>'

    derived = "".join(
        f'<DerivedField name="z{level}" dataType="float"><Apply function="/"><Apply function="-">'
        f'<FieldRef field="x{level}"/><Constant>3.7</Constant></Apply><Constant>1.3</Constant>'
        "</Apply></DerivedField>"
        for level in range(depth * scaled)
    )
    names = ["y", *(f"x{level}" for level in range(depth))]
    fields = "".join(
        f'<DataField name="{n}" optype="continuous" dataType="double"/>' for n in names
    )
    inputs = "".join(f'<MiningField name="{name}"/>' for name in names[1:])
    schema = f'<MiningSchema><MiningField name="y" usageType="target"/>{inputs}</MiningSchema>'
    segments = "".join(
        f'<Segment><True/><TreeModel functionName="regression">{schema}{node(0, "<True/>")}'
        "</TreeModel></Segment>"
        for _ in range(trees)
    )
    return (
        f'<PMML version="4.4"><DataDictionary>{fields}</DataDictionary>'
        f"<TransformationDictionary>{derived}</TransformationDictionary>"
        f'<MiningModel functionName="regression">{schema}'
        '<Segmentation multipleModelMethod="average">'
        f"{segments}</Segmentation></MiningModel></PMML>"
    )


def python(code: str) -> None:
    subprocess.run([sys.executable, "-c", code], check=True)


def run(_: str) -> None:
    header("Call", "Beside", "Time")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        time_saving(folder)
        for trees, depth, scaled in (1, 4, False), (100, 7, False), (100, 7, True):
            time_reading(folder / "forest.pmml", trees, depth, scaled)
    for ours, peer in (
        ("import combitree", "import lightgbm"),
        (
            "from combitree import LocalStackingClassifier",
            "from sklearn.ensemble import StackingClassifier",
        ),
    ):
        row([f"`{ours}`", f"`{peer}`", versus(lambda c=ours: python(c), lambda c=peer: python(c))])


def time_reading(path: Path, trees: int, depth: int, scaled: bool) -> None:
    path.write_text(pmml_forest(trees, depth, scaled))
    reading = versus(lambda: read_trees(path), lambda: defusedxml.ElementTree.parse(path))
    title = f"Read PMML, {trees * 2**depth:,} leaves" + ", on scaled columns" * scaled
    row([title, "only parsing its XML", reading])


def time_saving(folder: Path) -> None:
    data = problem(Shape(classes=10))
    model = BoostedCombination().fit(data.X, data.y, data.probas)
    light = lightgbm.LGBMClassifier(verbose=-1).fit(data.stacked(), data.y).booster_
    extreme = xgboost.XGBClassifier().fit(data.stacked(), data.y).get_booster()
    ours, text, json = folder / "ours.json", folder / "light.txt", folder / "extreme.json"
    peers = "the quicker of LightGBM and XGBoost"
    saving = versus(
        lambda: save(model, ours), lambda: light.save_model(text), lambda: extreme.save_model(json)
    )
    row(["`save`, boosted, 10 classes", peers, saving])
    loading = versus(
        lambda: load(ours),
        lambda: lightgbm.Booster(model_file=text),
        lambda: xgboost.Booster(model_file=json),
    )
    row(["`load`", peers, loading])
