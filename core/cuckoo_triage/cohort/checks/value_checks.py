"""Checks of the predictors' values: missing values in disguise, impossible ones, and columns with nothing to say."""

from collections.abc import Iterator

import numpy as np
from msgspec import structs

from cuckoo_triage.arrays import Floats
from cuckoo_triage.cohort.checks.findings import Finding, all_or_one, leaving_out
from cuckoo_triage.cohort.cohort import Cohort
from cuckoo_triage.language import message
from cuckoo_triage.reading.cells.values import implausible, text_values
from cuckoo_triage.reading.column import MAX_LEVELS, Column
from cuckoo_triage.reading.lexicon import possible_ranges
from cuckoo_triage.reading.spelling import BLANK, listing, number_text
from cuckoo_triage.reading.table import Table

AS_MISSING = message("Treat as missing")
NEARLY_EMPTY = 0.9
HIGH_CODES = (99, 99.9, 888, 999, 999.9, 8888, 9999, 99999, 999999)
LOW_CODES = (-1, -9, -88, -99, -999, -9999)


def disguised_missing(values: Floats) -> dict[str, int]:
    """Zeros and 999s that stand apart from all the real values, with their counts."""
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    real = distinct[~np.isin(distinct, (*HIGH_CODES, *LOW_CODES))]
    if len(real) < 2:
        return {}
    suspects = [code for code in LOW_CODES if real[0] >= 0 and (code < -1 or len(real) > 2)]
    suspects += [code for code in distinct[np.isin(distinct, HIGH_CODES)] if _stands_out(code, values, real[-1])]
    if len(real) in (3, 4, 5, 6) and real[-1] == 9 and real[-2] <= 5 and not (real % 1).any():
        suspects.append(9)
    # A count runs on from zero in its usual steps; a blood pressure starts far above it.
    if real[0] == 0 and len(real) > 12 and _starts_far_from_zero(real[1:]) and _is_thin(values, real[1]):
        suspects.append(0)
    return {number_text(code): int(counts[distinct == code][0]) for code in suspects if code in distinct}


def _stands_out(code: float, values: Floats, largest: float) -> bool:
    """Far above every real value, or far commoner than its neighbours."""
    count, nearby = (values == code).sum(), (np.abs(values - code) < 0.1 * code).sum()
    return bool(code > (1.2 if count > 2 else 2) * largest or (code > 900 and count >= max(5, nearby / 2)))


def _starts_far_from_zero(positive: Floats) -> bool:
    steps = np.diff(positive[:12])
    return bool(positive[0] >= max(5 * np.median(steps), 2 * steps[0], 0.05 * np.median(positive)))


def _is_thin(values: Floats, lowest: float) -> bool:
    """A measurement's lowest value is rare; a score's lowest step above zero is not."""
    return bool((values == lowest).sum() <= max(3, 0.03 * (values > 0).sum()))


def _possible_range(column: Column, values: Floats) -> tuple[float, float | None] | None:
    """A range that nearly all the values keep to and a few do not."""
    known = values[~np.isnan(values)]
    if not len(known) or column.low is not None or column.high is not None:
        return None
    for low, high in possible_ranges(column.name):
        if 0 < ((known < low) | (known > high)).mean() <= 0.05:
            return low, high
    negative = known[known < 0]
    if 0 < len(negative) <= 0.01 * len(known) and known[known >= 0].min() > known[known >= 0].std():
        return 0, None
    return None


def value_findings(cohort: Cohort) -> Iterator[Finding]:
    codebook, zeros, ranges = cohort.codebook, {}, {}
    for column, values in zip(cohort.predictors, cohort.values.T, strict=True):
        if column.kind != "number":
            continue
        if suspects := disguised_missing(values):
            zeros[column.name] = suspects
            values = np.where(np.isin(values, list(map(float, suspects))), np.nan, values)
        if possible := _possible_range(column, values):
            ranged = structs.replace(column, low=possible[0], high=possible[1])
            ranges[column.name] = ranged, int(implausible(values, ranged).sum())
    if zeros:
        counts = (f"{name} = {code} (n = {count:,})" for name, found in zeros.items() for code, count in found.items())
        words = message(
            "These probably mean “not measured”, because they stand far from all other values: {counts}.",
            counts=listing(counts, 12),
        )
        columns = (codebook.column(name) for name in zeros)
        declared = (structs.replace(c, missing_codes=(*c.missing_codes, *zeros[c.name])) for c in columns)
        remedies = all_or_one(AS_MISSING, codebook, list(declared))
        yield Finding("disguised_missing", "serious", words, tuple(zeros), remedies)
    if ranges:
        counts = (f"{name} (n = {count:,})" for name, (_column, count) in ranges.items())
        words = message("Values that no patient can have, by column: {counts}.", counts=listing(counts, 12))
        remedies = all_or_one(AS_MISSING, codebook, [column for column, _count in ranges.values()])
        yield Finding("impossible", "serious", words, tuple(ranges), remedies)


def kind_findings(table: Table, cohort: Cohort) -> Iterator[Finding]:
    """Numbers that may be better taken as categories."""
    coded, wordy = [], []
    for column in cohort.predictors:
        cells = table.cells[column.name]
        if column.kind != "number":
            continue
        if cells.conversions.get("stray", 0) > 0.05 * len(table):
            wordy.append(column.name)
        elif len(cells.texts) <= 20 and not column.unit and column.low is None and column.high is None:
            codes = np.unique(cells.numbers[~np.isnan(cells.numbers)])
            if 2 < len(codes) <= 10 and codes[0] in (0, 1) and (np.diff(codes) == 1).all():
                coded.append(structs.replace(column, kind="category"))
    if wordy:
        words = message(
            "Many cells hold a word where a number belongs, and count as missing: {names}. If a word stands for a "
            "value, name that value in the codebook, as in 0=negative.",
            names=listing(wordy),
        )
        yield Finding("wordy", "warning", words, tuple(wordy), leaving_out(cohort.codebook, wordy))
    if names := tuple(column.name for column in coded):
        words = message(
            "Used as numbers, which suits grades and counts but not codes with no order: {names}.",
            names=listing(names, 12),
        )
        yield Finding(
            "codes", "handled", words, names, all_or_one(message("Treat as categories"), cohort.codebook, coded)
        )


def tick_findings(cohort: Cohort) -> Iterator[Finding]:
    if ticked := [column for column in cohort.predictors if BLANK in column.levels]:
        names = tuple(column.name for column in ticked)
        words = message(
            "In these columns an empty cell is an answer, such as “no”, and not a missing value: {names}.",
            names=listing(names, 12),
        )
        unknown = [structs.replace(c, levels=tuple(level for level in c.levels if level != BLANK)) for c in ticked]
        yield Finding("ticks", "handled", words, names, all_or_one(AS_MISSING, cohort.codebook, unknown))


def idle_findings(cohort: Cohort) -> Iterator[Finding]:
    absent = np.isnan(cohort.values).mean(axis=0)
    is_constant = np.fmax.reduce(cohort.values, axis=0) == np.fmin.reduce(cohort.values, axis=0)
    checks = (
        ("constant", is_constant & (absent < NEARLY_EMPTY), message("The same in every patient: {names}.")),
        ("nearly_empty", absent >= NEARLY_EMPTY, message("Missing in at least 9 of 10 patients: {names}.")),
    )
    for check, chosen, words in checks:
        if names := tuple(cohort.predictors[index].name for index in np.flatnonzero(chosen)):
            remedies = leaving_out(cohort.codebook, names)
            yield Finding(check, "warning", message(words.template, names=listing(names)), names, remedies)


def unused_findings(table: Table, cohort: Cohort) -> Iterator[Finding]:
    """Cells that hold something and still count as unknown, because of what the codebook says."""
    found: dict[str, dict[str, int]] = {"coded": {}, "range": {}, "words": {}, "rare": {}}
    for column in cohort.predictors:
        cells = table.cells[column.name]
        values, unusable = text_values(cells, column)
        wordy = np.isnan(cells.numbers)
        reasons = {"rare": unusable} if column.kind == "category" else {"range": unusable & ~wordy}
        told = cells.blank | (wordy & ("stray" in cells.conversions))  # the reader has counted these
        reasons["coded"] = np.isnan(values) & ~unusable & ~told
        reasons["words"] = unusable & wordy & ~told & (column.kind == "number")
        for reason, texts in reasons.items():
            if texts.any():
                found[reason][column.name] = int(cells.counts[texts].sum())
    sentences = {
        "coded": message("Missing codes were read as missing: {counts}."),
        "range": message("Values outside their plausible range were read as missing: {counts}."),
        "words": message("Words in columns that are declared numbers were read as missing: {counts}."),
        "rare": message("Only a column's {most} commonest categories are used; the rest count as missing: {counts}."),
    }
    for reason, counts in found.items():
        if counts:
            listed = listing((f"{name} (n = {count:,})" for name, count in counts.items()), 12)
            words = message(sentences[reason].template, counts=listed, most=MAX_LEVELS)
            yield Finding(reason, "serious" if reason == "words" else "handled", words, tuple(counts))
