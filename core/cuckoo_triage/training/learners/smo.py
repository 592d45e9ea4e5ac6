"""A fast SVM solver that scores candidates and nothing else: the model that is kept is scikit-learn's.

Sequential minimal optimization with second-order working-set selection (Fan, Chen and Lin, 2005), in single
precision. Every loop over rows is free of branches, so that it compiles to vector instructions. A kernel row
is computed when it is first needed, and each candidate starts from the solution of the nearest earlier one.

`beta` is a row's label times its multiplier, and `gradient` its label less its margin without the bias.
"""

from typing import Any

import numpy as np

from cuckoo_triage.arrays import Floats
from cuckoo_triage.compiling import compiler

TOLERANCE = 1e-3  # as in SVC
ROUNDING = 1e-10  # a multiplier this near to a bound, as a share of it, is at the bound
NOISE = 10  # margins that span fewer gaps than this say nothing
STEPS_PER_ROW = 500
REMEMBERED = 512
BARRED = np.float32(-1e30)
MOST_ROWS = 2**14  # a row's number rides in the lowest 14 bits of its gain
LANES = 16  # rows are padded to whole vectors

Array = np.ndarray
f32 = np.float32
i32 = np.int32
OPTIONS: dict[str, Any] = {"fastmath": True, "error_model": "numpy"}
compiled = compiler(**OPTIONS)
# For the inner loops, which allocate nothing: counting references to their arrays costs a quarter of the time.
compiled_bare = compiler(**OPTIONS, _nrt=False)


class PairSolver:
    """Two classes against each other, for any number of candidates."""

    def __init__(self, within: Floats, to_held_out: Floats, limits: Floats) -> None:
        """Takes squared distances from each training row, and each row's label (+1 or -1) times its weight."""
        rows, self.held_out = to_held_out.shape
        if rows > MOST_ROWS:
            raise ValueError(f"the solver takes at most {MOST_ROWS} rows")
        padded = _padded(rows)
        self.distances = np.zeros((rows, padded + _padded(self.held_out)), f32)
        self.distances[:, :rows] = within
        self.distances[:, padded : padded + self.held_out] = to_held_out
        self.limits = np.pad(limits, (0, padded - rows))
        self.places = np.full((REMEMBERED, 2), 1e6)
        self.solutions = np.zeros((REMEMBERED, padded))
        self.solved = 0

    def margins(self, candidates: Floats) -> Floats:
        """Candidates x held-out rows, from rows of (C, gamma). Equal gammas should be next to each other."""
        margins = _solve_all(self.distances, self.limits, candidates, self.places, self.solutions, self.solved)
        self.solved += len(candidates)
        return margins[:, : self.held_out]


def _padded(size: int) -> int:
    return -(-size // LANES) * LANES


@compiled
def _solve_all(
    distances: Array, limits: Floats, candidates: Floats, places: Floats, solutions: Floats, solved: int
) -> Floats:
    rows = len(limits)
    kernel, ready = np.empty_like(distances), np.zeros(len(distances), np.bool_)
    margins = np.empty((len(candidates), distances.shape[1] - rows))
    for index in range(len(candidates)):
        cost, gamma = candidates[index, 0], candidates[index, 1]
        if index and gamma != candidates[index - 1, 1]:
            ready[:] = False
        cache = (kernel, ready, distances, f32(-gamma / np.log(2.0)))
        bounds, place = cost * limits, np.log2(candidates[index])
        beta = solutions[_nearest(places[: solved + 1], place)] * bounds
        gradient = _warm_start(cache, beta, bounds)
        gap = _optimise(cache, beta, bounds, gradient)
        pull = _expand(cache, beta, rows, distances.shape[1])
        # A rare class without weights can leave no boundary at all. What varies then is only the solver's own
        # error, which SVC would not repeat, so it must not be allowed to rank patients and win the search.
        is_noise = pull.max() - pull.min() < NOISE * gap
        margins[index] = (f32(0) if is_noise else f32(1)) * pull + middle_bias(beta, bounds, gradient)
        slot = solved % REMEMBERED
        places[slot] = place
        for t in range(len(distances)):
            solutions[slot, t] = 1.0 if beta[t] == bounds[t] else beta[t] / bounds[t]
        solved += 1
    return margins


@compiled
def _nearest(places: Floats, place: Floats) -> int:
    nearest, least = 0, 1e30
    for index in range(len(places)):
        distance = (places[index, 0] - place[0]) ** 2 + (places[index, 1] - place[1]) ** 2
        if distance < least:
            nearest, least = index, distance
    return nearest


@compiled
def _warm_start(cache: tuple, beta: Floats, bounds: Floats) -> Array:
    """Shrinks a borrowed solution to its best multiple, and returns its gradient."""
    pull = _expand(cache, beta, 0, len(beta))
    linear = quadratic = 0.0
    for t in range(len(beta)):
        linear += abs(beta[t])
        quadratic += beta[t] * pull[t]
    scale = linear / quadratic if quadratic > linear else 1.0
    beta *= scale
    return (np.sign(bounds) - scale * pull).astype(f32)


@compiled
def _optimise(cache: tuple, beta: Floats, bounds: Floats, gradient: Array) -> float:
    """Moves `beta` to the optimum, and returns the gap that is left: 0 when the optimum is exact."""
    low, high = np.minimum(bounds, 0.0), np.maximum(bounds, 0.0)
    can_rise, can_fall = np.where(beta < high, f32(0), BARRED), np.where(beta > low, f32(0), BARRED)
    kernel = cache[0]
    i = _steepest(gradient, can_rise)
    for _step in range(STEPS_PER_ROW * len(beta)):
        _fill(cache, i)
        j, gap = _partner(gradient, kernel, i, can_fall)
        if gap < TOLERANCE:
            break
        _fill(cache, j)
        rise, fall = high[i] - beta[i], beta[j] - low[j]
        step = min((gradient[i] - gradient[j]) / max(2.0 - 2.0 * kernel[i, j], 1e-12), rise, fall)
        beta[i] = high[i] if step == rise else beta[i] + step
        beta[j] = low[j] if step == fall else beta[j] - step
        for t in (i, j):
            can_rise[t] = 0 if beta[t] < high[t] else BARRED
            can_fall[t] = 0 if beta[t] > low[t] else BARRED
        for t in range(len(gradient)):
            gradient[t] -= f32(step) * (kernel[i, t] - kernel[j, t])
        i = _steepest(gradient, can_rise)
    return min(float(gap), TOLERANCE)


@compiled
def middle_bias(beta: Floats, bounds: Floats, gradient: Array) -> float:
    """The middle of the biases that are optimal. With every row at a bound they span a wide range."""
    highest, lowest = -1e30, 1e30
    for t in range(len(beta)):
        slack = ROUNDING * abs(bounds[t])
        highest = max(highest, gradient[t] if beta[t] < max(bounds[t], 0.0) - slack else -1e30)
        lowest = min(lowest, gradient[t] if beta[t] > min(bounds[t], 0.0) + slack else 1e30)
    return (highest + lowest) / 2


@compiled_bare
def _steepest(gradient: Array, can_rise: Array) -> int:
    """The row that most wants to rise."""
    top = i32(-(2**31))
    for t in range(len(gradient)):
        top = max(top, _ordered(gradient[t] + can_rise[t]))
    found = i32(0)
    for t in range(len(gradient)):
        found = max(found, i32(t) if _ordered(gradient[t] + can_rise[t]) == top else i32(0))
    return int(np.int64(found))


@compiled_bare
def _partner(gradient: Array, kernel: Array, i: int, can_fall: Array) -> tuple:
    """The row whose fall gains most beside row i's rise, and the widest gap left between gradients."""
    top, best, widest = gradient[i], i32(0), i32(0)
    for t in range(len(gradient)):
        gap = top - gradient[t] + can_fall[t]
        gap = gap if gap > 0 else f32(0)
        gain = gap * gap / (f32(1.000001) - kernel[i, t])
        # Positive floats sort as their bits do, and the row's number rides in the lowest bits.
        best = max(best, i32((f32(gain).view(i32) & i32(-MOST_ROWS)) | i32(t)))
        widest = max(widest, f32(gap).view(i32))
    return np.int64(best & (MOST_ROWS - 1)), i32(widest).view(f32)


@compiled
def _ordered(value: f32) -> i32:
    """An integer that sorts as the float does: a maximum over integers vectorises."""
    bits = f32(value).view(i32)
    return i32(bits ^ ((bits >> 31) & 0x7FFFFFFF))


@compiled
def _expand(cache: tuple, beta: Floats, start: int, stop: int) -> Array:
    """The sum of the kernel's rows, weighted by beta, over a range of its columns."""
    total = np.zeros(stop - start, f32)
    for row in range(len(cache[1])):
        if beta[row] != 0:
            _fill(cache, row)
            weight, values = f32(beta[row]), cache[0][row, start:stop]
            for t in range(len(total)):
                # The betas sum to zero, so taking 1 off changes nothing but the rounding, which it shrinks.
                total[t] += weight * (values[t] - f32(1))
    return total


@compiled_bare
def _fill(cache: tuple, row: int) -> None:
    kernel, ready, distances, rate = cache
    if not ready[row]:
        ready[row] = True
        for t in range(distances.shape[1]):
            kernel[row, t] = _exp2(rate * distances[row, t])


@compiled
def _exp2(power: f32) -> f32:
    """For powers up to 0, to single precision. The system's own exp2 does not vectorise."""
    power = power if power > f32(-60) else f32(-60)
    whole = np.floor(power + f32(0.5))
    x = (power - whole) * f32(0.6931471805599453)
    tail = f32(1 / 24) + x * (f32(1 / 120) + x * f32(1 / 720))
    series = f32(1) + x * (f32(1) + x * (f32(1 / 2) + x * (f32(1 / 6) + x * tail)))
    return series * i32((i32(whole) + 127) << 23).view(f32)
