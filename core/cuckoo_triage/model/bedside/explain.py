"""Why this risk: Shapley values of the findings, from knowing nothing of the patient to knowing all that was entered.

It needs only predictions for partly known patients, so it serves every learner.
"""

from collections.abc import Callable
from math import comb

import numpy as np
from msgspec import Struct

from cuckoo_triage.arrays import Flags, Floats
from cuckoo_triage.model.bedside.advice import by_influence
from cuckoo_triage.model.bedside.patient import Patient
from cuckoo_triage.model.model import Model
from cuckoo_triage.model.scoring.text import without_term
from cuckoo_triage.reading.cells.passages import words_in

MOST_EXACT = 8  # findings, for which every subset is scored
MOST_APART = 100  # findings; those of less influence count as one, and share its value
MOST_WORDS = 60
ROWS = 1500  # scored for an estimate

Game = Callable[[Flags], Floats]  # mixtures x findings (True: it is known) -> mixtures x classes


class Explanation(Struct, frozen=True):
    baseline: Floats  # the risks when nothing is known
    contributions: Floats  # predictors x classes; with the baseline they add up to the risks
    exact: bool
    words: dict[str, Floats]  # for each word of free text, the risks less those without it

    @property
    def risks(self) -> Floats:
        return self.baseline + self.contributions.sum(axis=0)


def explain(model: Model, patient: Patient) -> Explanation:
    model = model.with_texts(patient.texts)
    is_finding = ~patient.unknown & (model.influence > 0)
    findings = [index for index in by_influence(model) if is_finding[index]]
    players = np.minimum(np.arange(len(findings)), MOST_APART)
    count = len(set(players.tolist()))

    def game(mixtures: Flags) -> Floats:
        known = np.zeros((len(mixtures), len(is_finding)), bool)
        known[:, findings] = mixtures[:, players]
        return model.concern_risks(
            model.forecast(np.where(known, patient.values, np.nan), known & patient.not_done).risks
        )

    exact = count <= MOST_EXACT
    baseline, shares = _by_subsets(game, count) if exact else _by_orders(game, count, np.random.default_rng(0))
    contributions = np.zeros((len(is_finding), len(baseline)))
    contributions[findings] = shares[players] / np.bincount(players)[players, None]
    return Explanation(baseline, contributions, exact, _words(model, patient))


def _words(model: Model, patient: Patient) -> dict[str, Floats]:
    changes: dict[str, Floats] = {}
    for reader in (each for each in model.text_models if not patient.unknown[each.predictor]):
        name = model.predictors[reader.predictor].name
        text = " ".join(words_in(patient.texts[name][0]))
        terms = list(dict.fromkeys(reader.terms(text)))[:MOST_WORDS]
        rows = np.tile(patient.values, (len(terms) + 1, 1))
        rows[:, reader.predictor] = np.arange(len(rows))
        shortened = patient.texts | {name: (text, *(without_term(text, term) for term in terms))}
        risks = model.concern_risks(model.with_texts(shortened).forecast(rows, patient.not_done).risks)
        changes |= dict(zip(terms, risks[0] - risks[1:], strict=True))
    return changes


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
