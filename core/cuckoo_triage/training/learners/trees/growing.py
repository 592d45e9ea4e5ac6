"""Grows trees one by one, and joins them into a scorer."""

from typing import Literal, NamedTuple

import numpy as np

from cuckoo_triage.arrays import Floats, Ints
from cuckoo_triage.model.scoring.scorers import Trees
from cuckoo_triage.training.learners.trees.binning import BINS, Binned

FEATURE, CUT, LEFT, START, STOP, DEPTH = range(6)  # of a node. Its right child follows its left; a leaf's LEFT is -1
TABLED = 8192  # counts whose logarithms are worked out beforehand


class Rule(NamedTuple):
    depth: int
    node_size: int  # the fewest rows that may be split
    penalty: float  # for boosting
    at_random: bool  # one random cut in each feature, in place of its best


class Tree(NamedTuple):
    """Each array has one entry for each node."""

    nodes: Ints
    totals: Floats  # of each output, and of the weights
    gains: Floats

    @property
    def sizes(self) -> Ints:
        return self.nodes[:, STOP] - self.nodes[:, START]

    @property
    def leaves(self) -> Ints:
        """From left to right, as their rows lie."""
        leaves = np.flatnonzero(self.nodes[:, LEFT] < 0)
        return leaves[np.argsort(self.nodes[leaves, START])]


class Grower:
    """Keeps its working arrays from one tree to the next."""

    def __init__(self, binned: Binned, outputs: Ints, tried: int, rule: Rule) -> None:
        """Each row has its output. A node tries so many features, and as many again until one of them splits it."""
        (width, rows), columns = binned.codes.shape, outputs.max() + 2
        self.codes, self.outputs, self.rule, tried = binned.codes, outputs.astype(np.uint8), rule, min(tried, width)
        self.tree = np.zeros((2 * rows, DEPTH + 1), np.int64), np.empty((2 * rows, columns)), np.empty(2 * rows)
        tallies, counts = (
            (np.zeros((tried, BINS + 2, columns)), np.zeros(tried, np.int64)),
            np.arange(min(rows, TABLED)),
        )
        self.work = np.arange(width, dtype=np.uint64), *tallies, counts * np.log(np.maximum(counts, 1))

    def grow(self, rows: Ints, values: Floats, weights: Floats, rng: np.random.Generator) -> Tree:
        """It reorders `rows`, so that each node's are side by side."""
        from cuckoo_triage.training.learners.trees.splitting import grow

        terms, seed = (self.outputs, values, weights), rng.integers(2**64, dtype=np.uint64)
        size = grow(self.codes, rows.view(np.uint64), terms, tuple(self.rule), seed, self.tree, self.work)
        return Tree(*(array[:size].copy() for array in self.tree))


def join(kind: Literal["forest", "boosting"], trees: list[Tree], edges: Floats, leaves: Floats, start: Floats) -> Trees:
    """Numbers the nodes of separate trees in one sequence."""
    sizes, nodes = [len(tree.nodes) for tree in trees], np.concatenate([tree.nodes for tree in trees])
    roots, is_branch = np.cumsum([0, *sizes[:-1]], dtype=np.int64), nodes[:, LEFT] >= 0
    children = np.where(is_branch[:, None], (nodes[:, LEFT] + roots.repeat(sizes))[:, None] + np.arange(2), -1)
    features = nodes[:, FEATURE] * is_branch
    return Trees(kind, roots, features, np.where(is_branch, edges[features, nodes[:, CUT]], 0), children, leaves, start)
