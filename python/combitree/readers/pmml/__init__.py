"""PMML files: a TreeModel, or a MiningModel that votes or averages over TreeModels."""

from combitree.data.schema import Schema
from combitree.readers.pmml.binary import Converter
from combitree.readers.pmml.elements import Element, parse
from combitree.readers.pmml.nodes import Target, read_nodes, require_true
from combitree.readers.pmml.scopes import Dictionary, Scope
from combitree.readers.pmml.siblings import Budget, Strategies
from combitree.readers.refusals import BOOSTED
from combitree.tree import Tree

_NOT_MODELS = ("Header", "MiningBuildTask", "DataDictionary", "TransformationDictionary")
_PLAIN_TARGET = {"rescaleFactor": 1, "rescaleConstant": 0}


def read_pmml(data: bytes) -> list[Tree]:
    root, budget = parse(data), Budget(len(data))
    dictionary = Dictionary(root)
    model = _model_in(root, _NOT_MODELS)
    scope = Scope(model, dictionary, None)
    members, weights = [(model, scope)], [1.0]
    if model.tag == "MiningModel":
        trees, weights = _segments(model, scope)
        members = [(tree, Scope(tree, dictionary, scope)) for tree in trees]
    target = _target(model, dictionary)
    for checked in {model: None} | dict(members):
        _require_plain(checked, model["functionName"])
    read = [(read_nodes(tree, own, target), Strategies(tree, budget)) for tree, own in members]

    names = tuple(name for name in dictionary.elements if name in dictionary.columns)
    features = {dictionary.columns[name]: feature for feature, name in enumerate(names)}
    categories = {f: tuple(column.codes) for column, f in features.items() if column.categorical}
    schema, converter = Schema(names, categories), Converter(target, features, budget)
    return [
        Tree(converter.convert(nodes, strategies), schema, target.classes, None, True, weight)
        for (nodes, strategies), weight in zip(read, weights, strict=True)
    ]


def _model_in(parent: Element, others: tuple[str, ...]) -> Element:
    models = [child for child in parent.children if child.tag not in others]
    if len(models) != 1:
        found = ", ".join(f"<{model.tag}>" for model in models[:3]) or "none"
        raise parent.fault(f"must hold one model, but holds {found}")
    if models[0].tag not in ("TreeModel", "MiningModel"):
        raise models[0].fault("is not supported; the model must be a <TreeModel> or an ensemble")
    return models[0]


def _segments(model: Element, scope: Scope) -> tuple[list[Element], list[float]]:
    """The trees, and their weights, whose mean is 1."""
    segmentation = model.only("Segmentation")
    method = segmentation["multipleModelMethod"]
    if method in ("sum", "weightedSum", "modelChain", "multiModelChain"):
        raise segmentation.fault(f"has multipleModelMethod={method!r}, as boosting has. {BOOSTED}")
    plain = ("majorityVote", "average", "median")
    weighted = ("weightedMajorityVote", "weightedAverage", "weightedMedian")
    segmentation.choice("multipleModelMethod", *plain, *weighted)
    segments = list(segmentation.all("Segment"))
    if not segments:
        raise segmentation.fault("holds no <Segment>")
    given = [method in weighted and "weight" in segment.attributes for segment in segments]
    weights = [s.amount("weight") if own else 1.0 for s, own in zip(segments, given, strict=True)]
    if len(set(weights)) > 1 and "boost" in model.get("algorithmName").lower():
        raise segmentation.fault(f"has the unequal weights of {model['algorithmName']}. {BOOSTED}")
    if not (total := sum(weights)):
        raise segmentation.fault("gives every <Segment> a weight of 0")
    trees = []
    for segment in segments:
        require_true(segment, scope)
        trees.append(_model_in(segment, ("True",)))
        if trees[-1].tag != "TreeModel":
            raise trees[-1].fault("inside another is not supported")
    return trees, [weight * len(weights) / total for weight in weights]


def _target(model: Element, dictionary: Dictionary) -> Target:
    function = model.choice("functionName", "classification", "regression")
    fields = model.all("MiningSchema", "MiningField")
    names = [f["name"] for f in fields if f.get("usageType") in ("predicted", "target")]
    if len(names) > 1:
        raise model.fault(f"has {len(names)} target fields, but a Tree predicts one")
    declaration = dictionary.elements.get(names[0]) if names else None
    return Target(declaration, function == "classification")


def _require_plain(model: Element, function: str) -> None:
    """Refuse what would change a Node's score on its way out."""
    model.choice("functionName", function)
    model.choice("isScorable", "true", "1")
    model.choice("mathContext", "double")
    model.choice("x-mathContext", "double")
    for target in model.all("Targets", "Target"):
        for name in ("castInteger", "min", "max", *_PLAIN_TARGET):
            text = target.attributes.get(name)
            if text and (name not in _PLAIN_TARGET or target.number(text) != _PLAIN_TARGET[name]):
                raise target.fault(f"changes the scores by {name}, which is not supported")
