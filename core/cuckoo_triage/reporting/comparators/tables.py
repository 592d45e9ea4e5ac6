"""The model and an existing score, side by side. `place` numbers the score among the cohort's."""

import math

from cuckoo_triage.evaluation.comparators.contest import Contest
from cuckoo_triage.language import _, joined
from cuckoo_triage.reporting.comparators.sentences import reading_sentence
from cuckoo_triage.reporting.sheet import Sheet
from cuckoo_triage.reporting.tables.levels import rates_sheet
from cuckoo_triage.reporting.tables.performance import by_concern
from cuckoo_triage.reporting.text.wording import hundredths, percent, signed, undefined, with_interval


def contest_tables(contest: Contest, place: int) -> list[Sheet]:
    name = contest.column.title
    columns = {
        concern: {
            _("AUC of the model"): with_interval(each.auc.model),
            _("AUC of “{name}”", name=name): with_interval(each.auc.comparator),
            _("Difference"): with_interval(each.auc.difference, signed),
            _("Specificity of “{name}”", name=name): percent(each.specificity),
            _("Its sensitivity"): with_interval(each.sensitivities[1], percent),
            _("The model's sensitivity at that specificity"): with_interval(each.sensitivities[0], percent),
        }
        for concern, each in contest.concerns.items()
    }
    caption = joined(
        [_("Intervals are 95%, and the difference is paired patient by patient."), reading_sentence(contest)]
    )
    title = _("The model against “{name}”", name=name)
    sheets = [Sheet(f"comparator_{place}_auc", title, caption, by_concern(contest.both.outcome, columns))]
    if contest.rates:
        sides = list(zip((_("Model"), name), contest.rates, strict=True))
        title = _("Levels given by the model and by “{name}”", name=name)
        sheets.insert(0, rates_sheet(f"comparator_{place}_levels", title, sides, contest.both.model))
    return sheets


def added_value_table(contest: Contest, place: int) -> Sheet:
    columns = {
        concern: {_("Weight of the model's log odds"): with_interval(each.added, hundredths), "p": _p(each.p_value)}
        for concern, each in contest.concerns.items()
    }
    caption = _(
        "A logistic regression on the score and the model together, with robust 95% intervals. A weight of 0 means "
        "that the model says nothing new."
    )
    title = _("What the model adds to “{name}”", name=contest.column.title)
    return Sheet(f"comparator_{place}_added", title, caption, by_concern(contest.both.outcome, columns))


def _p(value: float) -> str:
    return undefined() if math.isnan(value) else "<0.001" if value < 0.001 else f"{value:.3f}"
