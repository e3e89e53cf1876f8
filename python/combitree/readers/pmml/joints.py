"""A predicate across fields, settled one part at a time, as a tree's splits must settle it."""

from combitree.readers.pmml.predicates import CONSTANTS, Joint, Predicate, Truth, join


def first_open(joint: Predicate | Joint) -> Predicate | None:
    """The first part that still depends on the row."""
    if isinstance(joint, Predicate):
        return joint if joint.tests else None
    return next(filter(None, map(first_open, joint.parts)), None)


def given(joint: Predicate | Joint, part: Predicate, truth: Truth) -> Predicate | Joint:
    """What is left once `part` is known."""
    if isinstance(joint, Predicate):
        return CONSTANTS[truth] if joint is part else joint
    left = Joint(joint.how, [given(each, part, truth) for each in joint.parts])
    return CONSTANTS[truths.pop()] if len(truths := possible(left)) == 1 else left


def possible(joint: Predicate | Joint) -> set[Truth]:
    """The truth values that it may yet take."""
    if isinstance(joint, Predicate):
        return {True, False, None} if joint.tests else {joint.otherwise}
    truths, *others = map(possible, joint.parts)
    for other in others:
        truths = {join(joint.how, [a, b]) for a in truths for b in other}
    return truths


def size_of(joint: Predicate | Joint) -> int:
    """The steps that `given` takes."""
    return 1 if isinstance(joint, Predicate) else 10 + 2 * sum(map(size_of, joint.parts))
