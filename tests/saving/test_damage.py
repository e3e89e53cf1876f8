import copy
import json
import pickle
import random
from dataclasses import replace

import pytest

from combitree import load
from combitree.data.schema import Schema
from saving.examples import KINDS, STORED, example

JUNK = [None, True, -1, 0, 1, 7, 2**31, 10**400, 0.5, "x", "nan", [], [[]], [1], {}, {"a": 1}]


@pytest.fixture
def read(tmp_path):
    def read(contents):
        path = tmp_path / "model.json"
        path.write_bytes(contents if isinstance(contents, bytes) else json.dumps(contents).encode())
        return load(path)

    return read


def edited(name, keys, value):
    holder = document = json.loads((STORED / f"{name}.json").read_text())
    *outer, last = (int(key) if str(key).isdigit() else key for key in keys)
    for key in outer:
        holder = holder[key]
    holder[last] = value
    return document


def places(value, keys=()):
    members = value.items() if isinstance(value, dict) else enumerate(value[:2])
    for key, member in members:
        yield (*keys, key)
        if isinstance(member, dict | list):
            yield from places(member, (*keys, key))


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (b"", "damaged, or is not JSON"),
        (pickle.dumps([1]), "damaged, or is not JSON"),
        ((STORED / "Tree.json").read_bytes()[:300], "damaged, or is not JSON"),
        (b"[" * 200_000, "nested too deeply"),
        (b'{"a": NaN}', "bare NaN"),
        (b'{"a": 1, "a": 2}', "'a' twice"),
        (b"[]", 'lacks the "format"'),
        (b'{"format": "combitree", "version": 3}', "version 3.*upgrade combitree"),
        (b'{"format": "combitree", "version": 1, "kind": "os.system"}', "this release knows"),
        (b'{"format": "combitree", "version": 1, "kind": "Tree"}', "'tree' is missing"),
    ],
    ids=range(10),
)
def test_a_file_that_is_not_a_model_is_named_in_the_error(read, contents, message):
    with pytest.raises(ValueError, match=rf"cannot load .*model\.json: .*{message}"):
        read(contents)


@pytest.mark.parametrize(
    ("name", "place", "value", "message"),
    [
        ("Tree", "tree.nodes.left.0", 0, "a cycle"),
        ("Tree", "tree.nodes.right.0", 99, "child out of range"),
        ("Tree", "tree.nodes.left.0", 1.5, r"at tree\.nodes\.left\.0, expected an integer"),
        ("Tree", "tree.nodes.feature.0", 99, "feature out of range"),
        ("Tree", "tree.nodes.sets.0.2", [99], "category out of range"),
        ("Tree", "tree.nodes.feature.4", 0, "threshold on categories"),
        ("Tree", "tree.nodes.sizes", [99], "sizes do not add up"),
        ("Tree", "tree.nodes.values.0.0", "nan", "not finite"),
        ("Tree", "tree.schema.categories", [], "category sets on a numeric feature"),
        ("Tree", "tree.classes", None, "values, but the rest calls for 1"),
        ("Tree", "tree.classes.dtype", "<U1", "labels of type <U1"),
        ("Tree", "tree.classes.dtype", "|V8", "NumPy type for labels"),
        ("CombinationTree", "fitted.model_names", ["one"], "model_names has 1 entries"),
        ("CombinationTree", "fitted.classes.values", ["a", "b"], "classes has 2 entries"),
        ("CombinationTree", "fitted.blend.models", 3, "does not match its models"),
        ("CombinationTree", "fitted.n_leaves", 99, "leaves, but the rest calls for 99"),
        ("CombinationTree", "fitted.schema.names.1", "ward", "features repeats"),
        ("CombinationTree", "parameters.predict", 1, "'predict' is not part of the format"),
        ("BoostedCombination", "fitted.blend.corrections.1.feature.0", 9, "feature out of range"),
        ("packed", "fitted.held_out_losses.base64", "AAAA", "bytes but found 3"),
        ("packed", "fitted.held_out_losses.shape", [2**62], "bytes but found"),
        ("ConsensusTree", "fitted.support", [], "one entry a split"),
        ("MallowsMixture", "fitted.labels.0", 2, "labels is out of range"),
        ("MallowsModel", "tau", -1, "tau must be"),
    ],
)
def test_a_model_whose_parts_do_not_fit_is_refused(read, name, place, value, message):
    with pytest.raises(ValueError, match=message):
        read(edited(name, place.split("."), value))


@pytest.mark.parametrize("name", [*KINDS, "packed"])
def test_any_one_change_gives_a_value_error_or_a_model_that_prints(read, name):
    rng, refused = random.Random(0), 0
    everywhere = list(places(json.loads((STORED / f"{name}.json").read_text())))
    for keys in everywhere:
        for junk in rng.sample(JUNK, 2):
            try:
                model = read(edited(name, keys, junk))
            except ValueError:
                refused += 1
            else:
                assert model.export_text() if hasattr(model, "export_text") else repr(model)
    assert refused > len(everywhere)


@pytest.mark.parametrize(
    ("kind", "change", "message"),
    [
        ("CombinationTree", {"schema_": Schema((), {})}, "feature out of range"),
        ("BoostedCombination", {"model_names_": ["one"]}, "model_names has 1"),
        ("ConsensusTree", {"sites_": ["one"]}, "sites has 1"),
        ("MallowsMixture", {"n_components_": 3}, "trees has 2"),
        ("Tree", {"classes": None}, "calls for 1"),
    ],
)
def test_pickled_state_is_checked_alike(kind, change, message):
    if kind == "Tree":
        model = replace(example(kind), **change)
    else:
        vars(model := copy.copy(example(kind))).update(change)
    with pytest.raises(ValueError, match=message):
        pickle.loads(pickle.dumps(model))
