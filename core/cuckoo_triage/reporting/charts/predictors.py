"""Which predictors matter, which were selected, and for whom the model works."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from cuckoo_triage.evaluation.performance.discrimination import auc_estimate
from cuckoo_triage.evaluation.performance.subgroups import grouping_columns, subgroups
from cuckoo_triage.evaluation.run import Run
from cuckoo_triage.evaluation.scored import Scored, scored
from cuckoo_triage.language import _
from cuckoo_triage.metrics.curves import Curve
from cuckoo_triage.metrics.intervals import Estimate
from cuckoo_triage.reporting.charts.plotting import (
    add_line,
    add_reference,
    curve_numbers,
    error_bars,
    figure_for,
    interval_columns,
    legend,
    rows_height,
)
from cuckoo_triage.reporting.exhibit import Exhibit
from cuckoo_triage.reporting.tables.performance import subgroup_label, subgroups_title
from cuckoo_triage.reporting.text.wording import name_for, with_interval
from cuckoo_triage.reporting.theme import GREEN, GREY, bar_style, class_colour, faded, series_style, ticks, wrapped
from cuckoo_triage.training.catalogue import FITNESSES

MOST_BARS = 15


def importance_chart(run: Run) -> Exhibit:
    losses = pd.DataFrame([fold.importance for fold in run.folds])
    titles = [column.title for column in run.cohort.predictors]
    order = losses.mean().sort_values(ascending=False, kind="stable").index
    spreads = [Estimate(*figures) for figures in losses.agg(["mean", "min", "max"]).T.loc[order].to_numpy().tolist()]
    shown = spreads[:MOST_BARS]
    figure = _rows_figure(
        scored(run), _("AUC lost when the predictor is shuffled"), [titles[i] for i in order[:MOST_BARS]]
    )
    figure.add_bar(
        x=[spread.value for spread in shown],
        y=list(range(len(shown))),
        orientation="h",
        marker={"color": GREEN},
        error_x=error_bars(shown, GREY),
        showlegend=False,
        hovertemplate="%{x:.3f}<extra></extra>",
    )
    numbers = pd.DataFrame(
        [(titles[index], s.value, s.low, s.high) for index, s in zip(order, spreads, strict=True)],
        columns=[_("Predictor"), _("Mean AUC lost"), _("Lowest fold"), _("Highest fold")],
    )
    caption = _(
        "Permutation importance on held-out patients, for {shown} of {total} predictors: the mean of the folds, with "
        "their range. Predictors that carry the same information hide one another, and importance is not cause.",
        shown=len(shown),
        total=len(titles),
    )
    return Exhibit("importance", _("Which predictors matter"), caption, figure, numbers)


def selection_exhibits(run: Run) -> list[Exhibit]:
    """None unless the run selected its predictors."""
    return [_selection_chart(run), _frequency_chart(run)] if run.training.selection else []


def _selection_chart(run: Run) -> Exhibit:
    x_title, y_title = _("Number of predictors"), str(FITNESSES[run.recipe.fitness].title)
    figure = figure_for(scored(run), x_title, y_title)
    curves: list[tuple[str, Curve]] = []
    for fold in run.folds:
        if selection := fold.training.selection:
            curve = Curve(np.array(selection.sizes), np.array(selection.scores))
            add_line(
                figure,
                curve,
                _("Each fold"),
                {"color": faded(GREY, 0.6), "width": 1, "dash": "dash"},
                showlegend=not curves,
            )
            curves.append((_("Fold {number}", number=fold.number), curve))
    if final := run.training.selection:
        curves.append((_("Final model"), Curve(np.array(final.sizes), np.array(final.scores))))
        name, kept = legend(_("Final model")), len(final.kept)
        figure.add_scatter(x=final.sizes, y=final.scores, mode="lines+markers", name=name, **series_style(0, GREEN))
        scores = np.concatenate([curve.y for _name, curve in curves])
        add_reference(figure, [kept, kept], [scores.min(), scores.max()], _("Kept: {count}", count=kept), width=2)
        figure.update_layout(xaxis={"dtick": 1} if max(final.sizes) <= 15 else {})
    caption = _(
        "Scores on the inner folds, as the least important predictors are removed. They guided the choice, so they "
        "are higher than new patients would show."
    )
    numbers = curve_numbers(curves, x_title, y_title)
    return Exhibit("selection_scores", _("Score against number of predictors"), caption, figure, numbers)


def _frequency_chart(run: Run) -> Exhibit:
    titles = np.array([column.title for column in run.cohort.predictors])
    kept = np.array([np.isin(range(len(titles)), t.selection.kept if t.selection else ()) for t in run.trainings])
    times, in_final = kept[:-1].sum(axis=0), kept[-1]
    order = np.lexsort((~in_final, -times))
    shown = order[: 2 * MOST_BARS]
    figure = _rows_figure(scored(run), _("Folds that kept it"), titles[shown].tolist(), 28)
    for place, (name, colour) in enumerate(((_("In the final model"), GREEN), (_("Not in the final model"), GREY))):
        rows = np.flatnonzero(in_final[shown] == (place == 0))
        marker = bar_style(place, colour)
        if len(rows):
            figure.add_bar(x=times[shown][rows], y=rows, orientation="h", width=0.7, name=legend(name), marker=marker)
    figure.update_layout(barmode="overlay", showlegend=True, xaxis={"dtick": 1, "range": [0, len(run.folds) + 0.1]})
    numbers = pd.DataFrame(
        {_("Predictor"): titles[order], _("Folds that kept it"): times[order], _("In the final model"): in_final[order]}
    )
    caption = _(
        "The {shown} most often kept of {total} predictors. One that only some folds kept may owe its place to chance.",
        shown=len(shown),
        total=len(titles),
    )
    return Exhibit("selection_frequency", _("How often each predictor was kept"), caption, figure, numbers)


def subgroups_chart(scored: Scored, column: str, concern: int, place: int = 1) -> Exhibit:
    groups, overall = subgroups(scored, column, concern), auc_estimate(scored, concern)
    labels, colour = [subgroup_label(group) for group in groups], class_colour(scored.outcome, concern)
    figure = _rows_figure(scored, _("AUC"), labels, 44, concern)
    figure.update_layout(yaxis_title_text=wrapped(grouping_columns(scored.cohort)[column].title, 20))
    name = _("All patients: AUC {auc}", auc=with_interval(overall))
    add_reference(figure, [overall.value] * 2, [-0.5, len(groups) - 0.5], name)
    for small, symbol in ((False, "circle"), (True, "circle-open")):
        rows = [row for row, group in enumerate(groups) if group.small == small and group.auc.defined]
        _add_estimates(figure, rows, [groups[row].auc for row in rows], colour, symbol)
    lowest = min([0.5, *(group.auc.low for group in groups if group.auc.defined)])
    figure.update_layout(xaxis={"range": [lowest - 0.02, 1.01]}, showlegend=True)
    columns = {_("Subgroup"): labels, _("Patients"): [group.patients for group in groups]}
    numbers = pd.DataFrame(columns | interval_columns(_("AUC"), [group.auc for group in groups]))
    name = name_for(f"subgroups_{place}", scored.outcome, concern)
    caption = _(
        "AUC with its 95% interval; an open circle marks a small subgroup. Within a band of a strong predictor the AUC "
        "is lower, since that predictor no longer tells the patients apart."
    )
    return Exhibit(name, subgroups_title(scored, column, concern), caption, figure, numbers)


def _add_estimates(figure: go.Figure, rows: list[int], estimates: list[Estimate], colour: str, symbol: str) -> None:
    if rows:
        figure.add_scatter(
            x=[estimate.value for estimate in estimates],
            y=rows,
            mode="markers",
            marker={"color": colour, "size": 10, "symbol": symbol},
            error_x=error_bars(estimates, colour),
            showlegend=False,
            hovertemplate="%{x:.3f}<extra></extra>",
        )


def _rows_figure(
    scored: Scored, x_title: str, labels: list[str], each: int = 32, concern: int | None = None
) -> go.Figure:
    figure = figure_for(scored, x_title, height=rows_height(len(labels), each), concern=concern)
    figure.update_layout(yaxis={**ticks(labels, 34), "range": [len(labels) - 0.5, -0.5], "showgrid": False})
    return figure
