import gzip

import pytest

from readers.pmml_text import (
    TRUE,
    compound,
    data_field,
    document,
    element,
    ensemble,
    mining_schema,
    node,
    simple,
    stump,
    tree_model,
)

BELOW = simple("x", "lessThan", 1)
STUMP = stump(BELOW)


def segment(predicate=TRUE, model=None, **attributes):
    return element("Segment", predicate, model or tree_model(STUMP), **attributes)


def treating(**attributes):
    return tree_model(STUMP, mining_schema({"x": attributes}))


def deriving(expression):
    derived = element("DerivedField", expression, name="made", dataType="double")
    schema = mining_schema() + element("LocalTransformations", derived)
    return tree_model(stump(simple("made", "lessThan", 1)), schema)


def nested(wrap, inner, times):
    for _ in range(times):
        inner = wrap(inner)
    return inner


RESCALED = element("Targets", element("Target", field="target", rescaleFactor=2))
MODELS = {
    "sum of trees": ensemble(segment(), method="sum"),
    "a weight of 0": ensemble(segment(weight=0), method="weightedAverage"),
    "unequal weights of AdaBoost": ensemble(
        segment(weight=2), segment(), method="weightedAverage"
    ).replace("<MiningModel", '<MiningModel algorithmName="AdaBoost"'),
    "multipleModelMethod='selectFirst'": ensemble(segment(), method="selectFirst"),
    "<Segment> applies to only some rows": ensemble(segment(BELOW)),
    "<MiningModel> inside another": ensemble(segment(model=ensemble(segment()))),
    "no <Segment>": ensemble(),
    "<RegressionModel> is not supported": element("RegressionModel"),
    "must hold one model": tree_model(STUMP) * 2,
    "missingValueStrategy='guess'": tree_model(STUMP, missingValueStrategy="guess"),
    "isScorable": tree_model(STUMP, isScorable="false"),
    "functionName='clustering'": tree_model(STUMP, functionName="clustering"),
    "rescaleFactor": tree_model(STUMP, mining_schema() + RESCALED),
    "2 target fields": treating(usageType="predicted"),
    "lacks the attribute lowValue": treating(outliers="asExtremeValues"),
    "invalidValueReplacement": treating(invalidValueReplacement=0),
    "to 'x' and 'y'": deriving(
        element("Apply", *(element("FieldRef", field=name) for name in "xy"), function="/")
    ),
    "function='sin'": deriving(element("Apply", element("FieldRef", field="x"), function="sin")),
    "<TextIndex> is not supported": deriving(element("TextIndex")),
    "through itself": deriving(element("FieldRef", field="made")),
    "<Regression> is not supported": tree_model(node(TRUE, 1, element("Regression"))),
    "applies lessThan to categories": tree_model(stump(simple("closed", "lessThan", "b"))),
    "field 'z', which the file does not declare": tree_model(stump(simple("z", "equal", 1))),
    "'1,5' where a number must be": tree_model(stump(simple("x", "lessThan", "1,5"))),
    "lacks the attribute operator": tree_model(stump(simple("x", None, 1))),
    "leaf with no score": tree_model(node(TRUE)),
    "recordCount='-1'": tree_model(node(TRUE, 1, recordCount=-1)),
    "defaultChild that is not": tree_model(
        node(TRUE, 0, node(BELOW, 1), defaultChild=9), missingValueStrategy="defaultChild"
    ),
    "limit of 32": tree_model(stump(nested(lambda p: compound("or", p), BELOW, 40))),
    "limit of 20,000": tree_model("<Node>" * 20_000),
    "may expand to": tree_model(
        nested(lambda n: node(simple("x", "notEqual", 1), 0, n, node(TRUE, 0)), STUMP, 40).replace(
            simple("x", "notEqual", 1), TRUE, 1
        )
    ),
}


@pytest.mark.parametrize("message", MODELS)
def test_a_construct_that_is_not_evaluated_is_refused_by_name_and_line(read, message):
    with pytest.raises(ValueError, match=rf"model, line \d+: .*{message}"):
        read(document(MODELS[message]))


def test_dates_and_values_marked_invalid_are_refused(read):
    with pytest.raises(ValueError, match="'x' has dataType='date'"):
        read(document(tree_model(STUMP), x=data_field("x", "date")))
    marked = element("DataField", element("Value", value=-9, property="invalid"), name="x")
    with pytest.raises(ValueError, match="marks '-9' as invalid"):
        read(document(tree_model(STUMP), x=marked))


def test_a_file_cut_short_is_refused_at_its_last_line(read):
    lines = document(tree_model(STUMP)).splitlines()
    with pytest.raises(ValueError, match="line 20: the XML is malformed, cut short"):
        read("\n".join(lines[:20]))


def test_entities_are_not_expanded(read):
    with pytest.raises(ValueError, match="line 1: XML entities"):
        read('<!DOCTYPE PMML [<!ENTITY word "text">]><PMML>&word;</PMML>')


@pytest.mark.parametrize("contents", [b"X\n\0\0\0\3", gzip.compress(b"X\n\0\0\0\3")])
def test_a_saved_r_object_is_pointed_to_r2pmml(read, contents):
    with pytest.raises(ValueError, match=r"\.rds.*r2pmml.*ranger"):
        read(contents)
