"""Why this risk: Shapley values against a panel of made-up patients.

This is Random Baseline Shapley (Sundararajan and Najmi, 2020). It needs only predictions, so it serves every learner.
"""

from collections.abc import Callable
from math import comb

import numpy as np
from msgspec import Struct

from cuckoo_triage.arrays import Flags, Floats
from cuckoo_triage.model.bedside.reference import reference_panel
from cuckoo_triage.model.model import Model

MOST_EXACT = 8  # findings, for which every subset is scored
ROWS = 500  # scored for an estimate against one reference patient

Game = Callable[[Flags], Floats]  # mixtures x findings (True: the patient's own value) -> mixtures x classes


class Explanation(Struct, frozen=True):
    baseline: Floats  # the panel's mean risks
    contributions: Floats  # predictors x classes; with the baseline they add up to the risks
    exact: bool

    @property
    def risks(self) -> Floats:
        return self.baseline + self.contributions.sum(axis=0)


def explain(model: Model, patient: Floats) -> Explanation:
    rng = np.random.default_rng(0)
    parts = [_against(model, patient, reference, rng) for reference in reference_panel(model)]
    return Explanation(
        np.mean([part.baseline for part in parts], axis=0),
        np.mean([part.contributions for part in parts], axis=0),
        all(part.exact for part in parts),
    )


def _against(model: Model, patient: Floats, reference: Floats, rng: np.random.Generator) -> Explanation:
    # A value that is unused or equals the reference changes no mixture, so its contribution is exactly nought.
    findings = np.flatnonzero(~np.isclose(patient, reference, rtol=0, atol=0, equal_nan=True) & (model.influence > 0))

    def game(mixtures: Flags) -> Floats:
        rows = np.tile(patient, (len(mixtures), 1))
        rows[:, findings] = np.where(mixtures, patient[findings], reference[findings])
        return model.ensemble.risks(rows)

    exact = len(findings) <= MOST_EXACT
    baseline, shares = _by_subsets(game, len(findings)) if exact else _by_orders(game, len(findings), rng)
    contributions = np.zeros((len(patient), len(baseline)))
    contributions[findings] = shares
    return Explanation(baseline, contributions, exact)


def _by_subsets(game: Game, count: int) -> tuple[Floats, Floats]:
    codes = np.arange(2**count)
    mixtures = (codes[:, None] >> np.arange(count) & 1).astype(bool)
    risks = game(mixtures)
    weights = np.array([1 / (count * comb(count - 1, size)) for size in range(count)])
    shares = np.zeros((count, risks.shape[1]))
    for finding in range(count):
        without = codes[~mixtures[:, finding]]
        shares[finding] = weights[mixtures[without].sum(axis=1)] @ (risks[without | 1 << finding] - risks[without])
    return risks[0], shares


def _by_orders(game: Game, count: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Adds the findings one by one in random orders, each also reversed, which is exact for pairwise effects."""
    forwards = np.array([rng.permutation(count) for _ in range(max(ROWS // (2 * (count + 1)), 1))])
    turns = np.concatenate([forwards, count - 1 - forwards])  # orders x findings: when each is added
    mixtures = turns[:, None, :] < np.arange(count + 1)[None, :, None]
    risks = game(mixtures.reshape(-1, count)).reshape(len(turns), count + 1, -1)
    steps = np.take_along_axis(np.diff(risks, axis=1), turns[:, :, None], axis=1)
    return risks[0, 0], steps.mean(axis=0)
