"""Times every public call beside its fastest peer or a stated baseline, as Markdown tables.

    python bench/speed.py [GROUP ...] [--only TEXT]

Run it on an idle machine. --only keeps the shapes whose description contains TEXT.
"""

import argparse
import warnings

from timing import combination, consensus, explaining, exports, files, scaling, selection

GROUPS = {
    "combination": combination.run,
    "stacking": combination.run_stacking,
    "scaling": scaling.run,
    "consensus": consensus.run,
    "selection": selection.run,
    "explaining": explaining.run,
    "files": files.run,
    "exports": exports.run,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", help=", ".join(GROUPS))
    parser.add_argument("--only", default="")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    for name in arguments.groups or GROUPS:
        print(f"\n## {name}\n")
        GROUPS[name](arguments.only)
