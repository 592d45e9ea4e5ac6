"""One conformance suite over every optimizer, and Cuckoo Search's own moves."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cuckoo_triage.search import cuckoo
from cuckoo_triage.search.contract import Budget, Problem
from cuckoo_triage.search.driver import search
from cuckoo_triage.search.optimizers import OPTIMIZERS
from cuckoo_triage.search.space import Dimension, snap

SEARCHING = [name for name in OPTIMIZERS if name != "none"]
SPACE = (Dimension("C", 2**-5, 2**8, 1.0), Dimension("gamma", 2**-13, 2, 2**-6))


def hill(batch):
    return np.array([-((np.log2(s["C"]) - 3) ** 2) - (np.log2(s["gamma"]) + 4) ** 2 for s in batch])


@pytest.mark.parametrize("name", SEARCHING)
@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.integers(2, 12), st.integers(1, 6), st.integers(1, 3), st.integers(0, 99))
def test_keeps_to_the_budget_and_the_bounds_and_returns_the_best_that_it_saw(name, population, generations, size, seed):
    space = tuple(Dimension(f"x{axis}", 0.5, 40, 1) for axis in range(size))
    budget, seen = Budget(population, generations), {}

    def objective(batch):
        for candidate in batch:
            point = tuple(candidate.values())
            assert point not in seen, "a lattice point is scored once"
            assert all(0.5 <= value <= 40 * (1 + 1e-12) for value in point)
            seen[point] = math.sin(sum(point))
        return np.array([seen[tuple(candidate.values())] for candidate in batch])

    found = search(OPTIMIZERS[name], space, objective, budget, seed=seed)
    assert found.candidates == budget.candidates or (name == "grid" and found.candidates < budget.candidates)
    assert seen[tuple(found.chosen.values())] == max(seen.values())
    assert found.distinct == len(seen)
    bests = [generation.best for generation in found.generations]
    assert bests == sorted(bests)
    assert all(generation.mean <= generation.best + 1e-12 for generation in found.generations)


@pytest.mark.parametrize("name", SEARCHING)
def test_finds_a_peak_in_log_space_and_repeats_itself(name):
    first, again, other = (search(OPTIMIZERS[name], SPACE, hill, Budget(15, 30), seed=seed) for seed in (1, 1, 2))
    assert np.log2([first.chosen["C"], first.chosen["gamma"]]) == pytest.approx([3, -4], abs=0.5)
    assert np.array_equal(first.generations[3].population, again.generations[3].population)
    assert not np.array_equal(first.generations[0].population, other.generations[0].population)


def test_no_tuning_scores_nothing_and_keeps_the_standard_settings_within_the_bounds():
    found = search(OPTIMIZERS["none"], (SPACE[0], Dimension("gamma", 0.5, 2, 0.01)), None, Budget(5, 5))
    assert (found.chosen, found.candidates) == ({"C": 1.0, "gamma": 0.5}, 0)


def test_a_stalled_search_stops_unless_the_generations_were_asked_for():
    def flat(batch):
        return np.zeros(len(batch))

    stalled = search(OPTIMIZERS["cuckoo"], SPACE, flat, Budget(25, 200, patience=4))
    assert stalled.stalled and len(stalled.generations) == 5
    assert search(OPTIMIZERS["cuckoo"], SPACE, flat, Budget(25, 200)).candidates == 10_025


def sphere(x):
    return (x**2).sum(axis=1)


def rosenbrock(x):
    return 100 * (x[:, 1] - x[:, 0] ** 2) ** 2 + (1 - x[:, 0]) ** 2


def rastrigin(x):
    return (10 + x**2 - 10 * np.cos(2 * np.pi * x)).sum(axis=1)


def ackley(x):
    return 20 + np.e - 20 * np.exp(-0.2 * np.sqrt((x**2).mean(axis=1))) - np.exp(np.cos(2 * np.pi * x).mean(axis=1))


@pytest.mark.parametrize("run", [cuckoo.cuckoo, cuckoo.adaptive_cuckoo])
@pytest.mark.parametrize("function", [sphere, rosenbrock, rastrigin, ackley])
def test_cuckoo_search_reaches_the_known_minimum_of_standard_functions(run, function):
    problem = Problem(lambda unit: -function(unit * 10 - 4), 2, Budget(25, 200), 0.25, np.random.default_rng(0))
    history = [scores for _, (_, scores) in zip(range(201), run(problem), strict=False)]
    assert -history[-1].max() < 1e-3
    assert (np.diff(history, axis=0) >= 0).all(), "no nest ever gets worse"


def test_sigma_is_mantegnas():
    beta = cuckoo.BETA
    ratio = (
        math.gamma(1 + beta)
        * math.sin(math.pi * beta / 2)
        / (math.gamma((1 + beta) / 2) * beta * 2 ** ((beta - 1) / 2))
    )
    assert ratio ** (1 / beta) == pytest.approx(cuckoo.SIGMA, abs=1e-6)


def test_the_best_nest_does_not_fly_and_discovery_moves_where_the_draw_exceeds_pa():
    rng = np.random.default_rng(0)
    nests = rng.random((4000, 2))
    assert np.array_equal(cuckoo.levy_flight(nests, nests[7], 0.01, rng)[7], nests[7])
    assert (cuckoo.discovery(nests, 0.25, rng) != nests).mean() == pytest.approx(0.75, abs=0.02)


def test_the_lattice_is_in_quarter_octaves_and_a_pinned_dimension_has_one_point():
    points = snap((SPACE[0], Dimension("gamma", 0.3, 0.3, 1)), np.random.default_rng(0).random((2000, 2)))
    assert np.log2(np.unique(points[:, 0])) == pytest.approx(np.arange(-5, 8.01, 0.25))
    assert set(points[:, 1]) == {0.3}
