"""The compiled walk from each tree's root to a leaf. Indices are trusted: `Ensemble.check` vouches for them."""

import numpy as np

from cuckoo_triage.arrays import Floats, Ints
from cuckoo_triage.compiling import compiler


@compiler()
def add_leaves(rows: Floats, roots: Ints, features: Ints, thresholds: Floats, children: Ints, leaves: Floats) -> Floats:
    totals = np.zeros((len(rows), leaves.shape[1]))
    for root in roots:
        for row in range(len(rows)):
            node = root
            while children[node, 0] >= 0:
                node = children[node, 1] if rows[row, features[node]] > thresholds[node] else children[node, 0]
            for output in range(leaves.shape[1]):
                totals[row, output] += leaves[node, output]
    return totals
