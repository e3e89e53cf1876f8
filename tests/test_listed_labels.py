import numpy as np
import pandas as pd

from combitree import SelectionTree


def test_a_category_that_holds_a_comma_is_printed_in_quotes():
    X = pd.DataFrame({"smoke": ["never", "once did, not now", "now"] * 50})
    losses = np.c_[X["smoke"] == "now", X["smoke"] != "now"]
    assert '{never, "once did, not now"}' in SelectionTree().fit(X, losses).export_text()
