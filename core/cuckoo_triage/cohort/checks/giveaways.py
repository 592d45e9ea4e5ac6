"""Finds columns that give the outcome away. Skill runs from 0, for chance, to 1, for never wrong."""

from itertools import combinations
from typing import Literal

import numpy as np
import pandas as pd
from msgspec import Struct

from cuckoo_triage.arrays import Floats, Ints
from cuckoo_triage.metrics.auc import auc
from cuckoo_triage.reading.cells.kinds import FEW
from cuckoo_triage.reading.column import Column

Way = Literal[
    "value", "missingness", "order", "recoding", "pair", "one_sided", "class", "name", "follower", "outcomes", "days"
]

SMALLEST_CLASS = 5  # below this, a perfect split can be luck
# A good laboratory test reaches an AUC of 0.99, so a measurement must do better still to be taken for a leak.
CERTAIN_MEASUREMENT, STRONG_MEASUREMENT = 0.99, 0.9
CERTAIN_CODE, STRONG_CODE = 0.9, 0.75
DEFINED_CLASS = 15  # a smaller class may stand apart in some test by its nature
BEYOND_LUCK = -25  # the log of the chance that so many patients would all be in one class


class Giveaway(Struct, frozen=True):
    way: Way
    certain: bool  # it stays out until the user puts it back; otherwise it is only pointed at
    partner: str = ""  # the column that it recodes, or works with


def find_giveaways(columns: tuple[Column, ...], values: Floats, observed: Ints) -> dict[str, Giveaway]:
    judged = np.bincount(observed)[observed] >= SMALLEST_CLASS
    observed = pd.factorize(observed[judged], sort=True)[0]
    if len(observed) < 20 or observed.max() < 1:
        return {}
    found: dict[str, Giveaway] = {}
    coded: dict[str, Ints] = {}
    for column, column_values in zip(columns, values.T, strict=True):
        known = column_values[judged]
        codes, distinct = pd.factorize(known, use_na_sentinel=False)
        if column.kind == "category" or len(distinct) <= FEW:
            coded[column.name] = codes
        by_value = _by_code(codes, observed) if column.name in coded else None
        if column.kind != "category" and len(distinct) > 2 and not (by_value and by_value.certain):
            by_value = _by_measurement(known, observed) or by_value
        # A measurement can still be a flag, as when "days to death" is 0 for everyone else.
        flags = codes if column.name in coded else (codes == np.bincount(codes).argmax()).astype(np.int64)
        one_class = _defines_a_class(codes if column.name in coded else None, known, observed)
        if ways := list(
            filter(None, (_by_missingness(known, observed), by_value, one_class, _one_sided(flags, observed)))
        ):
            found[column.name] = max(ways, key=lambda way: way.certain)
    certain = {name for name, giveaway in found.items() if giveaway.certain}
    found |= _pairs({name: codes for name, codes in coded.items() if name not in certain}, observed)
    return found | _recodings(coded, found, observed)


def _crosstab(codes: Ints, classes: Ints) -> Ints:
    width = classes.max() + 1
    return np.bincount(codes * width + classes, minlength=(codes.max() + 1) * width).reshape(-1, width)


def _skill(codes: Ints, observed: Ints) -> float:
    """Leave-one-out balanced accuracy of predicting the class from the code, scaled from 0 (chance) to 1."""
    counts = _crosstab(codes, observed)
    totals = counts.sum(axis=0)
    shares = counts / totals
    ranked = np.sort(shares, axis=1)
    rival = np.where(shares == ranked[:, -1:], ranked[:, -2:-1], ranked[:, -1:])
    recall = (counts * ((counts - 1) / totals > rival)).sum(axis=0) / totals
    return float((recall.sum() - 1) / (len(totals) - 1))


def _graded(way: Way, skill: float, certain: float, strong: float) -> Giveaway | None:
    return Giveaway(way, skill >= certain) if skill >= strong else None


def _by_code(codes: Ints, observed: Ints) -> Giveaway | None:
    return _graded("value", _skill(codes, observed), CERTAIN_CODE, STRONG_CODE)


def _settled(counts: Ints) -> Ints:
    """For each code, its rows if they are all in one class, and too many for luck; otherwise 0."""
    sizes, shares = counts.sum(axis=1), counts.sum(axis=0) / counts.sum()
    return sizes * ((counts.max(axis=1) == sizes) & (sizes * np.log(shares[counts.argmax(axis=1)]) < BEYOND_LUCK))


def _one_sided(codes: Ints, observed: Ints) -> Giveaway | None:
    """Being alive at one year rules out death in hospital without a single exception, as no real finding does."""
    counts = _crosstab(codes, observed)
    is_telling = _settled(counts) >= counts.sum(axis=0)[counts.argmax(axis=1)] / 10  # fewer could flatter no figure
    return Giveaway("one_sided", False) if observed.max() == 1 and is_telling.any() else None


def _defines_a_class(codes: Ints | None, values: Floats, observed: Ints) -> Giveaway | None:
    """Of several classes, one that has some codes or a stretch of the scale all to itself."""
    counts = np.bincount(observed)
    for index in np.flatnonzero((counts >= DEFINED_CLASS) & (len(counts) > 2)):
        is_member = observed == index
        if codes is not None:
            own, rows = np.bincount(codes, is_member), np.bincount(codes)
            is_inside = ((own > rows / 2) & (rows > 2))[codes]
        elif len(known := values[is_member & ~np.isnan(values)]):
            low, high = np.quantile(known, [0.01, 0.99], method="nearest")
            is_inside = (low <= values) & (values <= high)
        else:
            continue
        judged = np.ones(len(values), bool) if codes is not None else ~np.isnan(values)
        smaller = min((is_member & judged).sum(), (~is_member & judged).sum())
        if smaller >= DEFINED_CLASS and ((is_inside != is_member) & judged).sum() <= 0.04 * smaller:
            return Giveaway("class", True)
    return None


def _by_missingness(values: Floats, observed: Ints) -> Giveaway | None:
    absent = np.isnan(values)
    if not absent.any():
        return None
    counts = _crosstab(absent.astype(np.int64), observed)
    if _settled(counts)[0] >= counts[:, counts[0].argmax()].sum() / 4:
        return Giveaway("missingness", True)  # as a cause of death, which only the dead have, though not all of them
    inside, outside = counts[1] / counts.sum(axis=0), (counts[1].sum() - counts[1]) / (len(values) - counts.sum(axis=0))
    # Day 3's values are empty for those who died on day 1: a good part of one class, and hardly anyone else.
    is_telling = ((inside >= np.maximum(0.25, 10 * outside)) & (counts[1] >= 20)).any()
    graded = _graded("missingness", np.abs(inside - outside).max(), CERTAIN_CODE, STRONG_CODE)
    return graded or (Giveaway("missingness", False) if is_telling else None)


def _by_measurement(values: Floats, observed: Ints) -> Giveaway | None:
    """Whether a number is a giveaway, by its AUC between the two classes that it tells apart least well."""
    known = ~np.isnan(values)
    totals = np.bincount(observed[known], minlength=observed.max() + 1)
    if (totals < np.maximum(SMALLEST_CLASS, np.bincount(observed) / 2)).any():
        return None
    pairs = (
        (one, known & ((observed == one) | (observed == other))) for one, other in combinations(range(len(totals)), 2)
    )
    skill = np.array([abs(2 * auc(observed[rows] == one, values[rows]) - 1) for one, rows in pairs])
    steps = np.diff(values[known])
    if known.mean() > 0.9 and max((steps > 0).mean(), (steps < 0).mean()) > 0.99 and skill.max() > 0.8:
        return Giveaway("order", bool(skill.min() >= CERTAIN_MEASUREMENT or not (steps % 1).any()))
    return _graded("value", skill.min(), CERTAIN_MEASUREMENT, STRONG_MEASUREMENT)


def _pairs(coded: dict[str, Ints], observed: Ints) -> dict[str, Giveaway]:
    """A first opinion on the outcome, and a column that says whether that opinion was right."""
    skills = {name: _skill(codes, observed) for name, codes in coded.items()}
    lead = max(skills, key=skills.__getitem__, default="")
    if not lead or skills[lead] < 0.6:
        return {}
    found: dict[str, Giveaway] = {}
    for name, codes in coded.items():
        together = _skill(coded[lead] * (codes.max() + 1) + codes, observed)
        if skills[name] < skills[lead] / 2 and together >= CERTAIN_CODE and 1 - together < (1 - skills[lead]) / 2:
            found |= {name: Giveaway("pair", True, lead), lead: found.get(lead, Giveaway("pair", True, name))}
    return found


def _recodings(coded: dict[str, Ints], found: dict[str, Giveaway], observed: Ints) -> dict[str, Giveaway]:
    """Columns worked out from the outcome or from a giveaway, as "dead" is from the Glasgow Outcome Scale."""
    certain = [name for name in coded if name in found and found[name].certain]
    sources = {"": observed} | {name: coded[name] for name in certain[:10]}
    recodings = {}
    for name, codes in coded.items():
        minority = len(codes) - np.bincount(codes).max()
        if name in certain or minority < 2 * SMALLEST_CLASS:
            continue
        for source, source_codes in sources.items():
            if len(codes) - _crosstab(source_codes, codes).max(axis=1).sum() <= 0.01 * minority:
                recodings[name] = Giveaway("recoding", True, source)
                break
    return recodings
