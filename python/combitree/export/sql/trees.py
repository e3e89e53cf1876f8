"""The answers of a tree that predicts."""

from combitree.data.labels import label_text
from combitree.export.sql.cases import lookup, tree_case
from combitree.export.sql.features import Features
from combitree.export.sql.query import Query
from combitree.tree import Tree
from combitree.tree.nodes import NO_ANSWER


def tree_outputs(tree: Tree, query: Query, with_shares: bool) -> list[tuple[str, str]]:
    if tree.preprocess is not None:
        raise ValueError(
            "the tree splits on what a Pipeline's earlier steps compute, which SQL cannot express; "
            "export ConsensusTree().fit(pipeline, X), which splits on the columns of X"
        )
    nodes, dialect = tree._splits.nodes, query.dialect
    ends: list[int] = []

    def number(node: int) -> str:
        if nodes.label[node] == NO_ANSWER:
            return "NULL"
        ends.append(node)
        return str(node)

    leaf = query.define("leaf", tree_case(nodes, Features(query, tree.schema, [nodes]), number))

    def values(column: int) -> str:
        entries = dict(
            zip(ends, map(dialect.real, nodes.values[ends, column].tolist()), strict=True)
        )
        return f"CAST({lookup(leaf, entries)} AS {dialect.double})"

    if tree.classes is None:
        return [("prediction", values(0))]
    labels = lookup(leaf, {node: dialect.label(tree._answers[node]) for node in ends})
    shown = enumerate(tree.classes if with_shares else ())
    return [("prediction", labels), *((f"p_{label_text(c)}", values(i)) for i, c in shown)]
