"""The table of optimizers."""

from core.language import message
from core.search.contract import Optimizer
from core.search.cuckoo import ADAPTIVE_CUCKOO, CUCKOO
from core.search.genetic import GENETIC
from core.search.grid import GRID
from core.search.random import RANDOM
from core.search.swarm import SWARM

NONE = Optimizer(message("No tuning"), message("Uses the learner's standard settings."), lambda problem: iter(()))

OPTIMIZERS = {
    "cuckoo": CUCKOO,
    "adaptive-cuckoo": ADAPTIVE_CUCKOO,
    "pso": SWARM,
    "ga": GENETIC,
    "grid": GRID,
    "random": RANDOM,
    "none": NONE,
}
