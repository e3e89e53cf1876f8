"""Times every public call beside its fastest peer or a stated baseline, as Markdown tables.

    python bench/speed.py [GROUP ...] [--only PATTERN | --quick]

Run it on an idle machine. --only keeps the lines whose description matches a regular expression.
--quick keeps a few lines of each group, which cover every call in about five minutes.
"""

import argparse
import warnings

from timing import (
    combination,
    consensus,
    explaining,
    exports,
    files,
    memory,
    regression,
    scaling,
    selection,
)

# name: (what runs it, the lines that --quick keeps, if any)
GROUPS = {
    "combination": (combination.run, "^(base|300 rows|64 models)$"),
    "stacking": (combination.run_stacking, "CART, 3,000 rows"),
    "regression": (regression.run, "base|squared, (300 rows|300,000 rows|pandas)"),
    "regression-stacking": (regression.run_stacking, "CART, 3,000 rows"),
    "scaling": (scaling.run, "^(Default tree|Boosted)$|squared"),
    "memory": (memory.run, None),
    "consensus": (consensus.run, "^100 .* trees, 10,000 rows$"),
    "selection": (selection.run, "^200,000 rows$"),
    "explaining": (explaining.run, "^base$|, 4,000 rows|, 50,000 rows"),
    "files": (files.run, ""),
    "exports": (exports.run, ""),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", help=", ".join(GROUPS))
    lines = parser.add_mutually_exclusive_group()
    lines.add_argument("--only", default="", metavar="PATTERN")
    lines.add_argument("--quick", action="store_true")
    arguments = parser.parse_args()
    if unknown := set(arguments.groups) - set(GROUPS):
        parser.error(f"no group is called {min(unknown)}")
    warnings.simplefilter("ignore")
    for name in arguments.groups or GROUPS:
        run, quick = GROUPS[name]
        if (only := quick if arguments.quick else arguments.only) is not None:
            print(f"\n## {name}\n")
            run(only)
