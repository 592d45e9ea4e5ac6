"""Finds the columns that are known only after triage, though they need not predict the outcome well."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import pairwise, takewhile

import numpy as np
import pandas as pd

from cuckoo_triage.arrays import Floats, Ints
from cuckoo_triage.cohort.checks.giveaways import Giveaway
from cuckoo_triage.cohort.meaning.strongest import strength
from cuckoo_triage.reading.column import Column
from cuckoo_triage.reading.lexicon.names import (
    names_bare_time,
    names_later_amount,
    names_later_event,
    timed_event,
    words,
)

Values = Mapping[str, Floats]  # by name, in the file's order
FEWEST_COLUMNS = 12  # in a narrower file, a column's place says little
TELLING_TIME = 0.65  # the AUC from which a bare "time" is taken for the time of follow-up
CLOSE = 0.7  # a strong rank correlation with a stay or a cost, which what is known on arrival seldom has
LEFT = 0.03  # of the patients, between the first and the last of a series of days
MOST_ROWS = 5_000


def found_afterwards(
    columns: tuple[Column, ...], values: Floats, observed: Ints, place: int, giveaways: Mapping[str, Giveaway]
) -> dict[str, Giveaway]:
    """`place` is the number of these columns that stand before the outcome."""
    by_name = dict(zip((column.name for column in columns), values.T, strict=True))
    in_file = {column.name: by_name[column.name] for column in columns if not column.derivation}
    amounts = [column.name for column in columns if _is_later_amount(column, by_name[column.name], observed)]
    events = [column.name for column in columns if _is_later_event(column, column.name in giveaways)]
    named = dict.fromkeys((*amounts, *events), Giveaway("name", True))
    numbers = {column.name: by_name[column.name] for column in columns if column.kind == "number"}
    suspects = {c.name: by_name[c.name] for c in columns if c.kind == "category" and c.name in giveaways}
    outcomes = _other_outcomes(in_file, place, {*giveaways, *named})
    later = dict(_followers(numbers, suspects, amounts)) | named
    # What has a day or a duration that is known only afterwards, as "dnr" has "dnrday", is itself known no sooner.
    timed = {timed_event(name): name for name in later}
    later |= {n: Giveaway("follower", True, timed[words(n)]) for n in in_file if words(n) in timed and n not in later}
    return outcomes | dict(_later_days(in_file)) | later


def _is_later_event(column: Column, is_suspect: bool) -> bool:
    names = (column.name, column.label, *column.level_names * is_suspect)
    return not column.derivation and any(map(names_later_event, names))


def _is_later_amount(column: Column, values: Floats, observed: Ints) -> bool:
    """A yes or no under "LOS" is some other abbreviation. Follow-up is short for those who had the event."""
    if column.kind != "number" or column.derivation:
        return False
    if names_later_amount(column.name) or names_later_amount(column.label):
        return True
    return names_bare_time(column.name) and strength(column, values, observed) >= TELLING_TIME


def _followers(numbers: Values, categories: Values, amounts: list[str]) -> Iterator[tuple[str, Giveaway]]:
    """As the day of an order not to resuscitate, which is the day of discharge for those who had none."""
    if not amounts:
        return
    step = 1 + len(numbers[amounts[0]]) // MOST_ROWS
    ranks = pd.DataFrame({name: values[::step] for name, values in numbers.items()}).rank()
    for amount in amounts:
        own = ranks[amount]
        means = {name: own.groupby(codes[::step]).transform("mean") for name, codes in categories.items()}
        others = pd.concat([ranks, pd.DataFrame(means)], axis=1)[own.notna()]
        with np.errstate(all="ignore"):
            closeness = others.loc[:, others.count() >= 50].corrwith(own).abs()
        yield from ((name, Giveaway("follower", True, amount)) for name in closeness.index[closeness >= CLOSE])


def _other_outcomes(values: Values, place: int, suspects: set[str]) -> dict[str, Giveaway]:
    """Flags that close the file, with the outcome among them. Outcomes are filled in for everyone."""
    names = list(values)
    if len(names) < FEWEST_COLUMNS or place < len(names) * 2 / 3:
        return {}
    flags = {name for name in names if len(pd.unique(values[name][:MOST_ROWS])) <= 3}
    complete = {name for name in names if not np.isnan(values[name]).any()}
    block = list(
        takewhile(lambda name: name in suspects or name in flags & complete or _is_code(values[name]), names[::-1])
    )
    start = len(names) - len(block)
    if place < start:
        return {}
    earlier = flags - set(block)
    if len(earlier - complete) > len(earlier) / 2 and len(block) <= len(names) / 3:
        is_certain = len(names) - place >= 2 or not suspects.isdisjoint(block)
        if is_certain:
            return dict.fromkeys(block, Giveaway("outcomes", True))
    return dict.fromkeys(names[place:], Giveaway("outcomes", False))


def _is_code(values: Floats) -> bool:
    """As a cause of death, which is 0 for most."""
    return bool(not np.isnan(values).any() and len(pd.unique(values)) <= 10 and (values == 0).mean() > 0.5)


def _later_days(values: Values) -> Iterator[tuple[str, Giveaway]]:
    """Numbered series from which the same patients drop out, as they die or go home."""
    numbered: dict[tuple[str, str], dict[int, str]] = defaultdict(dict)
    for name in values:
        for digits in re.finditer(r"[0-9]{1,3}", name):
            numbered[name[: digits.start()], name[digits.end() :]][int(digits[0])] = name
    series = [each for each in numbered.values() if _thins_out([values[each[day]] for day in sorted(each)])]
    names, gone = list(values), [np.isnan(values[each[max(each)]]) for each in series]
    for days, own in zip(series, gone, strict=True):
        if sum((own & other).sum() >= 0.8 * (own | other).sum() for other in gone) >= 2:
            # The first may be the value on arrival, unless the file has it among the last things recorded.
            is_late = min(days) > 0 and names.index(days[min(days)]) >= len(names) * 2 / 3 >= FEWEST_COLUMNS
            yield from ((days[day], Giveaway("days", True)) for day in sorted(days)[0 if is_late else 1 :])


def _thins_out(series: list[Floats]) -> bool:
    absent = [np.isnan(values) for values in series]
    is_nested = all(
        (one & ~later).sum() <= 0.1 * later.sum() and one.sum() < later.sum() for one, later in pairwise(absent)
    )
    return is_nested and absent[0].mean() < 0.2 and absent[-1].mean() - absent[0].mean() >= LEFT
