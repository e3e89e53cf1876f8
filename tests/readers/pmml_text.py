"""Small PMML documents, written as text."""


def element(tag, *children, **attributes):
    given = "".join(f' {name}="{value}"' for name, value in attributes.items() if value is not None)
    return f"<{tag}{given}>\n{''.join(children)}</{tag}>\n" if children else f"<{tag}{given}/>\n"


TRUE, FALSE = element("True"), element("False")


def simple(field, operator, value=None):
    return element("SimplePredicate", field=field, operator=operator, value=value)


def among(field, labels, how="isIn"):
    array = '<Array type="string">' + " ".join(f'"{label}"' for label in labels) + "</Array>"
    return element("SimpleSetPredicate", array, field=field, booleanOperator=how)


def compound(how, *parts):
    return element("CompoundPredicate", *parts, booleanOperator=how)


def node(predicate, score=None, *children, **attributes):
    return element("Node", predicate, *children, score=score, **attributes)


def data_field(name, data_type="double", values=(), optype=None):
    optype = optype or ("categorical" if values or data_type == "string" else "continuous")
    listed = [element("Value", value=value) for value in values]
    return element("DataField", *listed, name=name, optype=optype, dataType=data_type)


FIELDS = {
    "x": data_field("x"),
    "y": data_field("y"),
    "single": data_field("single", "float"),
    "whole": data_field("whole", "integer"),
    "closed": data_field("closed", "string", "abcd"),
    "open": data_field("open", "string"),
    "target": data_field("target"),
}


def mining_schema(treatments=None, fields=FIELDS):
    treatments = {"target": {"usageType": "target"}, **(treatments or {})}
    mining = [element("MiningField", name=name, **treatments.get(name, {})) for name in fields]
    return element("MiningSchema", *mining)


def tree_model(root, schema=None, functionName="regression", **attributes):
    schema = schema or mining_schema()
    return element("TreeModel", schema, root, functionName=functionName, **attributes)


def ensemble(*segments, method="average", schema=None):
    segmentation = element("Segmentation", *segments, multipleModelMethod=method)
    return element(
        "MiningModel", schema or mining_schema(), segmentation, functionName="regression"
    )


def document(*models, **fields):
    dictionary = element("DataDictionary", *{**FIELDS, **fields}.values())
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + element(
        "PMML",
        "<Header/>\n",
        dictionary,
        *models,
        version="4.4",
        xmlns="http://www.dmg.org/PMML-4_4",
    )


def stump(first, second=TRUE):
    """Scores 1 and 2 under a root that scores 0."""
    return node(TRUE, 0, node(first, 1), node(second, 2))
