"""Codecs for what sites report, and for its comparison."""

from combitree.evidence.site_counts import SiteCounts
from combitree.evidence.sites import PooledLeaf, SiteReport, SiteValue
from combitree.saving.arrays import FLOATS, INTEGERS, MATRIX
from combitree.saving.values import (
    COUNT,
    NUMBER,
    TEXT,
    converted,
    list_of,
    optional,
    record,
    row_of,
    tuple_of,
)

_SITES = converted(
    list_of(row_of(TEXT, COUNT, NUMBER, NUMBER, NUMBER)),
    lambda sites: [(name, *own) for name, own in sites.items()],
    lambda rows: {name: SiteValue(*own) for name, *own in rows},
)
_LEAF = record(
    leaf=COUNT,
    rule=TEXT,
    outcome=optional(TEXT),
    rows=COUNT,
    value=NUMBER,
    low=NUMBER,
    high=NUMBER,
    i2=NUMBER,
    sites=_SITES,
    withheld=tuple_of(TEXT),
)

CODECS = {
    "site_counts": converted(
        record(
            fingerprint=TEXT,
            leaves=INTEGERS,
            rows=INTEGERS,
            means=MATRIX,
            variances=optional(FLOATS),
            withheld=tuple_of(COUNT),
        ),
        vars,
        lambda parts: SiteCounts(**parts),
    ),
    "site_report": converted(
        record(
            leaves=list_of(converted(_LEAF, PooledLeaf._asdict, lambda parts: PooledLeaf(**parts))),
            odd_sites=list_of(TEXT),
            sites=list_of(TEXT),
            level=NUMBER,
        ),
        vars,
        lambda parts: SiteReport(**parts),
    ),
}
