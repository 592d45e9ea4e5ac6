"""How a second cohort differs from the one that the model learned from."""

import numpy as np
import pandas as pd
from msgspec import structs

from cuckoo_triage.cohort.cohort import Cohort
from cuckoo_triage.evaluation.performance.discrimination import auc_estimate
from cuckoo_triage.evaluation.scored import Scored
from cuckoo_triage.evaluation.validation import Validation
from cuckoo_triage.language import _
from cuckoo_triage.reading.column import Column
from cuckoo_triage.reporting import theme
from cuckoo_triage.reporting.charts.plotting import rows_height
from cuckoo_triage.reporting.exhibit import Exhibit
from cuckoo_triage.reporting.sheet import Sheet
from cuckoo_triage.reporting.tables.table_one import standardised_difference, table_one
from cuckoo_triage.reporting.text.wording import class_phrase, percent, whole, with_interval

MOST_SHOWN = 12
NOTABLE = 0.2  # a standardised difference


def validation_sentences(internal: Scored, external: Scored) -> list[str]:
    """The answer first: the AUC beside the cross-validated one. Then whether the risks still hold."""
    first, second = auc_estimate(internal), auc_estimate(external)
    sentences = [
        _(
            "On {rows} rows from {file}, the frozen model has an AUC of {second}, against {first} in cross-validation.",
            rows=whole(len(external.cohort)),
            file=external.cohort.source.filename,
            second=with_interval(second),
            first=with_interval(first),
        )
    ]
    for concern in external.outcome.concerns:
        is_event, risks = external.against_rest(concern)
        sentences.append(
            _(
                "It expected {event} in {expected} of them, and {observed} had it.",
                event=class_phrase(external.outcome, concern),
                expected=percent(float(risks.mean())),
                observed=percent(float(is_event.mean())),
            )
        )
    if withheld := int(external.prediction.withheld.sum()):
        sentences.append(
            _("Too much is unknown for {count} of them: they count in the AUC, but get no band.", count=whole(withheld))
        )
    return sentences


def population_table(first: Cohort, validation: Validation) -> pd.DataFrame:
    """Table 1 with the two cohorts as its classes, the outcome as its first row, and each one's missing values."""
    first = first.without_text
    second, outcome, names = validation.cohort.without_text, first.outcome, (_("First cohort"), _("Second cohort"))
    columns = (Column(outcome.title, kind="category", levels=outcome.names), *first.predictors)
    parts = [np.column_stack([cohort.observed, cohort.values]) for cohort in (first, second)]
    both = structs.replace(
        first,
        outcome=structs.replace(outcome, classes=names, names=names, event=1),
        predictors=columns,
        values=np.vstack(parts),
        observed=np.repeat([0, 1], [len(first), len(second)]),
    )
    table = table_one(both)
    heads = table.iloc[:, -2] != ""  # the other rows are a category's levels
    shares = zip(*(np.isnan(part).mean(axis=0) for part in parts), strict=True)
    table.loc[heads, table.columns[-2]] = [f"{percent(one, 0)} / {percent(other, 0)}" for one, other in shares]
    return table.drop(columns=table.columns[1])


def population_sheet(first: Cohort, validation: Validation) -> Sheet:
    caption = _(
        "Numbers are median (lower to upper quartile), and categories n (%) of those with a value. Missing is the "
        "share in the first / second cohort. SMD is the standardised mean difference between them."
    )
    return Sheet("populations", _("The two populations"), caption, population_table(first, validation))


def population_chart(first: Cohort, validation: Validation) -> Exhibit:
    first, second = first.without_text, validation.cohort.without_text
    columns = first.predictors
    gaps = np.array(
        [standardised_difference(*each) for each in zip(columns, first.values.T, second.values.T, strict=True)]
    )
    order = [index for index in np.argsort(-gaps, kind="stable") if not np.isnan(gaps[index])][:MOST_SHOWN]
    longest = max([*gaps[np.isfinite(gaps)], 2 * NOTABLE])
    note = theme.stamp(first.outcome, first.simulated or second.simulated)
    figure = theme.new_figure(
        note, _("Standardised difference between the cohorts"), height=rows_height(len(order), 28)
    )
    figure.add_bar(
        x=np.minimum(gaps[order], longest),
        y=list(range(len(order))),
        text=[f"{gap:.2f}" if np.isfinite(gap) else "∞" for gap in gaps[order]],
        textposition="outside",
        orientation="h",
        marker=theme.bar_style(0),
        hoverinfo="skip",
    )
    figure.add_vline(NOTABLE, line=theme.REFERENCE)
    labels = theme.ticks([columns[index].title for index in order])
    figure.update_layout(
        showlegend=False,
        xaxis={"range": [0, 1.15 * longest]},
        yaxis={"range": [max(len(order), 1) - 0.5, -0.5], "showgrid": False, **labels},
    )
    caption = _(
        "The predictors in which the cohorts differ most. A difference beyond the dotted line at {limit} is worth "
        "noting; of {compared} predictors that could be compared, those beyond it: {count}.",
        limit=NOTABLE,
        compared=np.count_nonzero(~np.isnan(gaps)),
        count=np.count_nonzero(gaps > NOTABLE),
    )
    numbers = pd.DataFrame({_("Predictor"): [column.title for column in columns], _("SMD"): gaps})
    return Exhibit("populations", _("How the two populations differ"), caption, figure, numbers)
