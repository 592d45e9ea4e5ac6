"""Which is better, the model or the score in use, in plain words."""

from cuckoo_triage.evaluation.comparators.contest import FEWEST_PATIENTS, Contest
from cuckoo_triage.language import _, joined
from cuckoo_triage.reading.column import Column
from cuckoo_triage.reporting.text.wording import decimal, hundredths, signed, whole, with_interval


def contest_verdict(column: Column, contest: Contest | None) -> list[str]:
    """The answer, and then its figures."""
    name = column.title
    if contest is None:
        return [
            _(
                "The model cannot be compared with “{name}”: that needs {count} patients with a value, of more than "
                "one class.",
                name=name,
                count=FEWEST_PATIENTS,
            )
        ]
    gap = contest.auc.difference
    if gap.high < 0:
        verdict = _("“{name}” does better than the model.", name=name)
    elif gap.low > 0:
        verdict = _("The model does better than “{name}”.", name=name)
    else:
        verdict = _("The model has not been shown to differ from “{name}”.", name=name)
    figures = _(
        "On the {rows} rows that have both, the model's AUC is {ours} against {theirs}, a difference of {gap}.",
        rows=whole(len(contest.both.cohort)),
        ours=decimal(contest.auc.model.value),
        theirs=decimal(contest.auc.comparator.value),
        gap=with_interval(gap, signed),
    )
    if contest.rates is None:
        return [verdict, figures]
    ours, theirs = (hundredths(rates.weighted_kappa.value) for rates in contest.rates)
    return [verdict, figures, _("Its weighted kappa is {ours} against {theirs}.", ours=ours, theirs=theirs)]


def added_value_sentences(contest: Contest) -> list[str]:
    name = contest.column.title
    return [
        _("The model adds information to “{name}”.", name=name)
        if contest.adds
        else _("The model has not been shown to add anything to “{name}”.", name=name),
        _(
            "Together they have an AUC of {auc}, a change of {gap} from “{name}” alone.",
            auc=decimal(contest.together.model.value),
            gap=with_interval(contest.together.difference, signed),
            name=name,
        ),
    ]


def reading_sentence(contest: Contest) -> str:
    """No score is turned round without a word."""
    name = contest.column.title
    readings = {
        "higher": _("A higher “{name}” is read as more alarming.", name=name),
        "lower": _("A lower “{name}” is read as more alarming.", name=name),
        "classes": _("“{name}” is read as naming the outcome's own classes.", name=name),
        "ranked": _("The categories of “{name}” are ranked by their share of cases here, which favours it.", name=name),
        "by class": _("For each class, “{name}” is read in the direction that suits it.", name=name),
    }
    cut = _("Its cut-off is its best one here, by Youden's index.") if contest.rating.labels is None else ""
    return joined([readings[contest.rating.direction], cut])


def method_sentence() -> str:
    return _(
        "Each existing score was compared with the model on the rows that had both, by the paired difference in AUC. "
        "For decision curves it was calibrated by logistic regression within the same folds. Added value was tested "
        "by the robust Wald test of the model's out-of-fold log odds in a logistic regression beside the score, with "
        "Bonferroni's correction over the classes."
    )
