"""The compiled walk from each tree's root to a leaf. Indices are trusted: `Ensemble.check` vouches for them."""

import numpy as np

from cuckoo_triage.arrays import Floats
from cuckoo_triage.compiling import compiler


@compiler()
def add_leaves(rows: Floats, trees: tuple, totals: Floats, working: np.ndarray) -> None:
    """All the rows take a step together, since a row that walks alone waits for each node that it loads."""
    (roots, features, thresholds, children, leaves), walking, places = trees, working[0], working[1]
    for root in roots:
        for row in range(len(rows)):
            walking[row], places[row] = row, root
        count = len(rows) if children[root, 0] >= 0 else 0
        while count:
            left = np.uint64(0)
            for at in range(count):
                row = walking[at]
                node = places[row]
                node = np.uint64(children[node, np.uint64(rows[row, np.uint64(features[node])] > thresholds[node])])
                places[row], walking[left] = node, row
                left += np.uint64(children[node, 0] >= 0)
            count = np.int64(left)
        for output in range(leaves.shape[1]):
            for row in range(len(rows)):
                totals[row, output] += leaves[places[row], output]
