"""Grid search: the finest even grid that the budget pays for."""

import itertools

import numpy as np

from cuckoo_triage.language import message
from cuckoo_triage.search.contract import Optimizer, Populations, Problem


def grid(problem: Problem) -> Populations:
    axes = [np.linspace(0, 1, side) if side > 1 else [0.5] for side in _sides(problem)]
    # Shuffled, so that the first generations already sketch the whole landscape.
    points = problem.rng.permutation(np.array(list(itertools.product(*axes))))
    population = problem.budget.population
    for batch in np.split(points, range(population, len(points), 2 * population)):
        yield batch, problem.score(batch)


def _sides(problem: Problem) -> list[int]:
    sides = [1] * problem.dimensions
    while np.prod(sides) // sides[-1] * (sides[-1] + 1) <= problem.budget.candidates:
        sides = [sides[-1] + 1, *sides[:-1]]
    return sides


GRID = Optimizer(
    message("Grid search"),
    message("Tries every point of an even grid over the settings."),
    grid,
    can_stall=False,
    has_population=False,
)
