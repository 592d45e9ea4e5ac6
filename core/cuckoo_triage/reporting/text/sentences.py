"""What the figures mean, in plain sentences, for the pages and the report."""

from collections.abc import Callable

from cuckoo_triage.evaluation.comparison import Leaderboard, Standing, auc_gap
from cuckoo_triage.evaluation.experiments import Experiment
from cuckoo_triage.evaluation.performance.bands import BandCount, band_counts
from cuckoo_triage.evaluation.performance.classification import confusion
from cuckoo_triage.evaluation.performance.discrimination import auc_estimate
from cuckoo_triage.evaluation.performance.reliability import Reliability
from cuckoo_triage.evaluation.performance.thresholds import sweep
from cuckoo_triage.evaluation.run import Run
from cuckoo_triage.evaluation.scored import Scored, scored
from cuckoo_triage.language import _, series
from cuckoo_triage.metrics.intervals import Estimate
from cuckoo_triage.model.triage import Band
from cuckoo_triage.reading.spelling import listing
from cuckoo_triage.reporting.text.wording import (
    class_phrase,
    decimal,
    interval,
    percent,
    quoted,
    setting,
    setting_name,
    settings_text,
    signed,
    whole,
    with_interval,
)
from cuckoo_triage.training.catalogue import FITNESSES, recipe_title
from cuckoo_triage.training.recipe import Recipe


def verdict(scored: Scored) -> str:
    auc, outcome = auc_estimate(scored), scored.outcome
    if not auc.defined:
        return (
            _("All of these patients are in one class, so the AUC is not defined.")
            if scored.sites is None
            else _("No site has patients of more than one class, so the AUC is not defined.")
        )
    if auc.high < 0.5:
        return _(
            "The model ranks these patients worse than chance would (AUC {auc}). Do not rely on it.",
            auc=with_interval(auc),
        )
    if auc.low <= 0.5:
        return _(
            "The model has not been shown to do better than chance: the AUC's interval, {interval}, includes 0.5.",
            interval=interval(auc),
        )
    if scored.sites is not None:
        return _(
            "At a site that it has not seen, the model gives a case a higher risk than another patient of that site "
            "{share} of the time; a coin would manage 50%.",
            share=percent(auc.value, 0),
        )
    if outcome.urgency:
        return _(
            "Given one patient at a level or above it and one below, the model gives the first the higher risk {share} "
            "of the time, averaged over the levels; a coin would manage 50%.",
            share=percent(auc.value, 0),
        )
    if outcome.event is None:
        return _(
            "Given one patient in a class and one outside it, the model gives the first the higher risk of that "
            "class {share} of the time, averaged over the classes; a coin would manage 50%.",
            share=percent(auc.value, 0),
        )
    return _(
        "Given one patient with {event} and one without, the model gives the first the higher risk {share} of the "
        "time; a coin would manage 50%.",
        event=class_phrase(outcome, outcome.event),
        share=percent(auc.value, 0),
    )


def absent_classes(scored: Scored) -> list[str]:
    """Only an external cohort can lack a class."""
    return [
        _("No patient here has {event}, so the averages leave that class out.", event=class_phrase(scored.outcome, c))
        for c in scored.outcome.concerns
        if scored.outcome.kind != "two classes" and not scored.against_rest(c)[0].any()
    ]


def accuracy_sentence(scored: Scored) -> str:
    return _(
        "Always answering {commonest} would have an accuracy of {chance} and find no one else. Catching a rare class "
        "costs plain accuracy, so judge by balanced accuracy, which counts each class equally.",
        commonest=quoted(scored.outcome.label(int(scored.cohort.class_counts.argmax()))),
        chance=percent(confusion(scored).chance_accuracy),
    )


def band_sentences(scored: Scored, concern: int | None = None) -> list[str]:
    """For one class, or else for every concern."""
    concerns = scored.outcome.concerns if concern is None else (concern,)
    return [sentence for index in concerns for sentence in _band_sentences(scored, index)]


def _band_sentences(scored: Scored, concern: int) -> list[str]:
    counts, event = band_counts(scored, concern), class_phrase(scored.outcome, concern)

    def blanks(count: BandCount) -> dict[str, str]:
        total = len(scored.cohort)
        return {"count": _per_thousand(count.patients, total), "events": _per_thousand(count.events, total)}

    low, middle, high = (blanks(counts[band]) for band in (Band.LOW, Band.INTERMEDIATE, Band.HIGH))
    sentences = [
        _(
            "Of 1,000 patients, {count} would be ruled out, and {events} of those would have {event}.",
            event=event,
            **low,
        ),
        _("{count} would be ruled in, and {events} of those would have it.", **high),
    ]
    if not counts[Band.LOW].patients:
        sentences[0] = _("Of 1,000 patients, none would be ruled out for {event} at this target.", event=event)
    if not counts[Band.HIGH].patients:
        sentences[1] = _("None would be ruled in.")
    if counts[Band.INTERMEDIATE].patients:
        sentences.append(_("{count} would be left in between, and {events} of those would have it.", **middle))
    if counts[Band.WITHHELD].patients:
        sentences.append(
            _(
                "{count} in 1,000 would get no band, because nothing about them is known, and {events} of those "
                "would have it.",
                **blanks(counts[Band.WITHHELD]),
            )
        )
    return sentences


def _per_thousand(count: int, total: int) -> str:
    """A missed patient is never rounded away."""
    rate = 1000 * count / total
    return f"{rate:.1g}" if 0 < rate < 0.95 else whole(round(rate))


def calibration_sentence(reliable: Reliability) -> str:
    blanks = {"risk": percent(reliable.mean_risk), "observed": percent(reliable.prevalence)}
    if reliable.intercept.high < 0:
        return _("The risks are too high: they average {risk}, against {observed} observed.", **blanks)
    if reliable.intercept.low > 0:
        return _("The risks are too low: they average {risk}, against {observed} observed.", **blanks)
    if reliable.slope.high < 1:
        return _("The risks average {risk}, against {observed} observed, but they are too extreme.", **blanks)
    if reliable.slope.low > 1:
        return _("The risks average {risk}, against {observed} observed, but they are too cautious.", **blanks)
    if reliable.slope.defined:
        return _(
            "The risks average {risk}, against {observed} observed. Their calibration is within chance of ideal.",
            **blanks,
        )
    return _("The risks average {risk}, against {observed} observed.", **blanks)


def usefulness_sentence(scored: Scored, concern: int) -> str:
    if not auc_estimate(scored, concern).low > 0.5:
        return _("The model has not been shown to do better than chance, so any benefit seen here may be luck.")
    span = sweep(scored, concern).useful_range
    if span is None:
        return _(
            "In these patients, there is no range of risks at which the model beats treating all or treating none."
        )
    return _(
        "In these patients, the model beats both treating all and treating none if you would act at a risk between "
        "{low} and {high}.",
        low=percent(span[0]),
        high=percent(span[1]),
    )


def settings_sentence(run: Run) -> str:
    search = run.training.search
    settings = settings_text(search.chosen)
    if not search.generations:
        return _("The final model keeps its standard settings: {settings}.", settings=settings)
    return _("For the final model the search chose {settings}.", settings=settings)


def resampling_sentence(run: Run, twin: Run) -> str:
    """`twin` is the same recipe with no resampling."""
    gap = auc_gap(run, twin)
    blanks = {"without": decimal(auc_estimate(scored(twin)).value), "gap": with_interval(gap, signed)}
    if gap.low > 0:
        return _("With no resampling the AUC is {without}. Resampling raised it: {gap}.", **blanks)
    if gap.high < 0:
        return _(
            "With no resampling the AUC is {without}. Resampling lowered it: {gap}. It adds no new patients, and it "
            "can blur the border between the classes.",
            **blanks,
        )
    return _(
        "With no resampling the AUC is {without}. The change, {gap}, is within chance. That is usual: resampling "
        "mostly moves the cut-off, which the thresholds here do anyway.",
        **blanks,
    )


def run_label(number: int, run: Run) -> str:
    return _("Run {number}: {recipe}", number=number, recipe=recipe_title(run.recipe))


def full_run_label(number: int, run: Run) -> str:
    """The expert settings come first: they may be all that tells two runs apart, and a long label is cut off."""
    if details := _expert_settings(run.recipe):
        return _(
            "Run {number} ({details}): {recipe}",
            number=number,
            details=series(details),
            recipe=recipe_title(run.recipe),
        )
    return run_label(number, run)


def standing_label(standing: Standing, label: Callable[[int, Run], str] = run_label) -> str:
    """With how its predictors differ from the chosen run's."""
    changes = [
        *([_("with {names}", names=listing(standing.more, 3))] if standing.more else []),
        *([_("without {names}", names=listing(standing.fewer, 3))] if standing.fewer else []),
    ]
    words = label(standing.number, standing.run)
    return _("{run} ({details})", run=words, details=series(changes)) if changes else words


def recipe_label(recipe: Recipe) -> str:
    details = _expert_settings(recipe)
    return (
        _("{run} ({details})", run=recipe_title(recipe), details=series(details)) if details else recipe_title(recipe)
    )


def _expert_settings(recipe: Recipe) -> list[object]:
    """Those that differ from the defaults."""
    usual = Recipe()
    phrases = {
        "imputation": _("mean imputation"),
        "outliers": _("outliers removed"),
        "population": _("population {count}", count=recipe.population),
        "generations": _("{count} generations", count=recipe.generations),
        "pa": f"pa {recipe.pa:g}",
        "bounds": series(f"{setting_name(b.name)} {setting(b.low)}–{setting(b.high)}" for b in recipe.bounds),
        "fitness": _("tuned by {fitness}", fitness=FITNESSES[recipe.fitness].title),
        "folds": _("{count} folds", count=recipe.folds),
        "inner_folds": _("{count} inner folds", count=recipe.inner_folds),
        "seed": _("seed {seed}", seed=recipe.seed),
        "site": _("by site"),
        "date": _("by time"),
        "split_at": _("from {date}", date=recipe.split_at),
    }
    return [phrase for name, phrase in phrases.items() if getattr(recipe, name) != getattr(usual, name)]


def experiment_sentences(experiment: Experiment) -> list[str]:
    board = experiment.board()
    leader, *others = board.standings
    method = experiment.of_part("main")[leader.number - 1][0].label
    return [_winner_sentence(leader, str(method)), _lead_sentence(others)]


def comparison_sentences(board: Leaderboard) -> list[str]:
    leader, *others = board.standings
    if not others:
        sentences = [_("There is only one run on these folds, so there is nothing to compare it with yet.")]
    else:
        sentences = [
            _winner_sentence(leader, standing_label(leader)),
            _lead_sentence(others),
            *_baseline_sentences(board),
            *_correction_sentences(board.corrected, len(board.standings)),
        ]
    if board.left_out:
        sentences.append(
            _(
                "Runs left out because another design, seed or number of folds split the patients differently: "
                "{count}.",
                count=board.left_out,
            )
        )
    return sentences


def _winner_sentence(leader: Standing, label: str) -> str:
    return _("The highest AUC is {auc}, from {run}.", auc=with_interval(leader.auc), run=label)


def _lead_sentence(others: list[Standing]) -> str:
    close = sum(standing.within_chance for standing in others)
    if not close:
        return _("Its lead over every other run is more than chance would explain.")
    if close == len(others):
        return _("Its lead over every other run is within chance: these patients do not show that it is better.")
    return _("Its lead is within chance for {count} of the {total} other runs.", count=close, total=len(others))


def _baseline_sentences(board: Leaderboard) -> list[str]:
    baseline = board.baseline
    if baseline is None:
        return []
    if baseline is board.standings[0]:
        return [_("Nothing here beats the baseline, logistic regression with no resampling.")]
    lead = with_interval(Estimate(-baseline.gap.value, -baseline.gap.high, -baseline.gap.low), signed)
    if baseline.within_chance:
        return [_("Its lead over the baseline, logistic regression, is {lead}: within chance.", lead=lead)]
    return [_("It beats the baseline, logistic regression, by {lead}.", lead=lead)]


def _correction_sentences(corrected: Estimate, runs: int) -> list[str]:
    if not corrected.defined:
        return []
    return [
        _(
            "Picking the best of {runs} runs can flatter it. Corrected for that (BBC-CV), its AUC is {auc}.",
            runs=runs,
            auc=with_interval(corrected),
        )
    ]
