"""The table of optimizers."""

from cuckoo_triage.language import message
from cuckoo_triage.search.contract import Optimizer
from cuckoo_triage.search.cuckoo import ADAPTIVE_CUCKOO, CUCKOO
from cuckoo_triage.search.genetic import GENETIC
from cuckoo_triage.search.grid import GRID
from cuckoo_triage.search.random import RANDOM
from cuckoo_triage.search.swarm import SWARM

NONE = Optimizer(
    message("No tuning"), message("Uses the learner's standard settings."), lambda problem: iter(()), tunes=False
)

OPTIMIZERS = {
    "cuckoo": CUCKOO,
    "adaptive-cuckoo": ADAPTIVE_CUCKOO,
    "pso": SWARM,
    "ga": GENETIC,
    "grid": GRID,
    "random": RANDOM,
    "none": NONE,
}
