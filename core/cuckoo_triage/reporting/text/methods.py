"""The methods section, written from what a run really did."""

import numpy as np

from cuckoo_triage.evaluation.performance.methods import interval_methods
from cuckoo_triage.evaluation.run import Run
from cuckoo_triage.evaluation.scored import scored
from cuckoo_triage.language import _
from cuckoo_triage.metrics.intervals import repeats
from cuckoo_triage.model.bedside.batch import PROVISIONAL
from cuckoo_triage.model.encoder import FARTHEST
from cuckoo_triage.model.triage import LIKELY, MARGIN, NEVER_RULED_OUT
from cuckoo_triage.reading.column import MAX_LEVELS
from cuckoo_triage.reporting.comparators.sentences import method_sentence
from cuckoo_triage.reporting.document.document import Document
from cuckoo_triage.reporting.text.methods_learning import imbalance, learners, listed, selection, spread, tuning
from cuckoo_triage.reporting.text.wording import class_phrase, decision_sentence, percent, quoted, whole
from cuckoo_triage.training.steps.encoding import CONTINUOUS, FEWEST_UNKNOWN
from cuckoo_triage.training.steps.learning_text import FEWEST_PATIENTS
from cuckoo_triage.training.steps.preparing import MOST_OUTLIERS, OUTLIER
from cuckoo_triage.training.steps.projecting import WITHIN_EDGE


def write_methods(document: Document, run: Run) -> None:
    document.section("methods", _("Methods"))
    parts = {
        "variables": (_("Outcome and predictors"), [_outcome(run), _predictors(run)]),
        "design": (_("Design"), [_design(run)]),
        "preparation": (_("Missing data and preparation"), [_missing(run), _preparation(run)]),
        "imbalance": (_("Class imbalance"), [imbalance(run)]),
        "learning": (_("Learner and tuning"), [learners(run), selection(run), tuning(run)]),
        "thresholds": (_("Calibration and thresholds"), [_calibration(run), _thresholds(run)]),
        "new_patients": (_("Partly known and unusual patients"), [_new_patients(run)]),
        "statistics": (_("Statistics and software"), [_statistics(run), _software(run)]),
    }
    for name, (title, paragraphs) in parts.items():
        document.section(name, title, level=2)
        for sentences in paragraphs:
            document.say(*sentences)
    if decided := [str(note) for note in (*run.cohort.notes, *run.notes)]:
        document.section("decided", _("What the product decided"), level=2)
        document.bullets(decided)


def _outcome(run: Run) -> list[str]:
    outcome, codebook = run.cohort.outcome, run.cohort.codebook
    counts = [
        _("“{name}” ({count}, {share})", name=name, count=whole(count), share=percent(count / len(run.cohort)))
        for name, count in zip(outcome.names, run.cohort.class_counts, strict=True)
    ]
    sentences = [
        _("The outcome was “{outcome}”, in these classes: {classes}.", outcome=outcome.title, classes=listed(counts))
    ]
    if codebook.cut is not None:
        sentences.append(_("It was made by cutting a measurement at {cut}.", cut=f"{codebook.cut:.12g}"))
    if codebook.merged:
        merges = [f"“{value}” → “{joined}”" for value, joined in codebook.merged.items()]
        sentences.append(_("Values in the file were merged: {merges}.", merges=listed(merges)))
    if codebook.dropped:
        values = listed([f"“{value}”" for value in codebook.dropped])
        sentences.append(_("Rows with these outcomes were left out: {values}.", values=values))
    if outcome.event is not None:
        sentences.append(_("The event was {event}.", event=class_phrase(outcome, outcome.event)))
    if outcome.urgency:
        sentences.append(
            _(
                "The classes were ordered levels, {level} the most urgent. Each level was judged together with those "
                "more urgent, and the learner also got a ridge regression's score of the level as a feature.",
                level=quoted(outcome.names[outcome.urgency[0]]),
            )
        )
    return sentences


def _predictors(run: Run) -> list[str]:
    predictors = run.cohort.predictors
    categories = sum(column.kind == "category" for column in predictors)
    sentences = [
        _(
            "Candidate predictors: {count} (numeric: {numbers}; categorical: {categories}). The codebook gives each "
            "one's unit, codes and plausible range.",
            count=len(predictors),
            numbers=sum(column.kind == "number" for column in predictors),
            categories=categories,
        )
    ]
    if texts := [quoted(column.title) for column in predictors if column.kind == "text"]:
        sentences.append(
            _(
                "Free text ({columns}) was cut into character n-grams, keeping those of at least {count} patients, and "
                "weighted by TF-IDF. The learner got the calibrated out-of-fold scores of a ridge logistic regression "
                "on them, all fitted within each training set.",
                columns=listed(texts),
                count=FEWEST_PATIENTS,
            )
        )
    used = {run.cohort.outcome.name, *(column.name for column in predictors)}
    if unused := [f"“{column.name}”" for column in run.cohort.codebook.columns if column.name not in used]:
        sentences.append(_("These columns were not used as predictors: {columns}.", columns=listed(unused)))
    return sentences


def _design(run: Run) -> list[str]:
    design, inner = run.design, spread([training.inner_folds for training in run.trainings])
    sentences = [
        _(
            "Performance was estimated by {design}, with blanks in the tested rows taken as unknown.",
            design=design.title,
        )
        if design.parts
        else _(
            "Performance was estimated by nested cross-validation in {outer} stratified folds.", outer=len(run.folds)
        ),
        _(
            "Every step below was fitted on the training rows of each split alone, with {inner} inner folds, and "
            "preparation and any resampling were repeated inside each inner fold. Held-out rows were never resampled "
            "or dropped. The final model was then trained in the same way on the whole cohort.",
            inner=inner,
        ),
    ]
    if repeats(run.cohort.groups):
        sentences.append(
            _(
                "Rows of one patient, and copies of one record, were kept in the same fold: the {rows} rows formed "
                "{groups} such groups.",
                rows=whole(len(run.cohort)),
                groups=whole(len(np.unique(run.cohort.groups))),
            )
        )
    return sentences


def _missing(run: Run) -> list[str]:
    unknown = np.isnan(run.cohort.values)
    if not unknown.any():
        return [_("No predictor's value was missing.")]
    return [
        _(
            "Of all predictor values {share} were missing, in {rows} of the {total} rows. No row was dropped for that.",
            share=percent(float(unknown.mean())),
            rows=whole(int(unknown.any(axis=1).sum())),
            total=whole(len(unknown)),
        ),
        _("A missing number was replaced by the training rows' median.")
        if run.recipe.imputation == "median"
        else _("A missing number was replaced by the training rows' mean."),
        _(
            "A missing category or yes/no value was replaced by the commonest. A predictor that was missing in at "
            "least {count} training rows and 1% of them, and known in as many, also gave a missingness indicator.",
            count=FEWEST_UNKNOWN,
        ),
    ]


def _preparation(run: Run) -> list[str]:
    sentences = [
        _(
            "Numbers were standardised and limited to ±{limit} standard deviations, after a Yeo-Johnson "
            "transformation where they had {distinct} or more distinct values. Two-valued predictors were coded 0 and "
            "1, and other categories as one indicator for each level (the {levels} commonest; any other counted "
            "as missing).",
            limit=f"{FARTHEST:g}",
            distinct=CONTINUOUS,
            levels=MAX_LEVELS,
        )
    ]
    if run.recipe.outliers == "remove":
        sentences.append(
            _(
                "Training rows with a transformed value beyond {limit} standard deviations were removed, up to {share} "
                "of each class. Rows removed for the final model: {count}.",
                limit=f"{OUTLIER:g}",
                share=percent(MOST_OUTLIERS, 0),
                count=whole(run.training.resampled.outliers),
            )
        )
    return sentences


def _calibration(run: Run) -> list[str]:
    return [
        _(
            "Scores were turned into risks by logistic calibration (Platt scaling), fitted to the inner out-of-fold "
            "scores of real rows at the cohort's own prevalence."
        )
        if run.cohort.outcome.kind == "two classes"
        else _(
            "Scores were turned into risks by penalised multinomial calibration, fitted to the inner out-of-fold "
            "scores of real rows at the cohort's own prevalence."
        ),
        decision_sentence(run.model),
    ]


def _thresholds(run: Run) -> list[str]:
    policy = run.model.policy
    return [
        _(
            "The threshold to rule out was set on the inner out-of-fold risks for a sensitivity of {target}, and no "
            "higher than the prevalence.",
            target=f"{policy.rule_out}%",
        )
        if policy.low_below is None
        else _("The threshold to rule out was a risk of {risk}.", risk=f"{policy.low_below:g}%"),
        _(
            "The threshold to rule in was set on the inner out-of-fold risks for a specificity of {target}, and no "
            "lower than the prevalence.",
            target=f"{policy.rule_in}%",
        )
        if policy.high_above is None
        else _("The threshold to rule in was a risk of {risk}.", risk=f"{policy.high_above:g}%"),
        _("A risk of {limit} or more was never ruled out.", limit=percent(NEVER_RULED_OUT, 0))
        if run.cohort.outcome.kind != "unordered"
        else _(
            "Each class had its own thresholds, against the rest, on either side of a risk of {limit}.",
            limit=percent(LIKELY, 0),
        ),
    ]


def _new_patients(run: Run) -> list[str]:
    if run.model.provisional:
        return [str(PROVISIONAL)]
    return [
        _(
            "Where values were unknown, the model's log odds were averaged over them, using a ridge regression on the "
            "predictors and a factor model of their covariance. These risks were calibrated, and given thresholds at "
            "{margin} of the target error rates, by hiding values at random in the inner folds.",
            margin=percent(MARGIN, 0),
        ),
        _(
            "For a patient farther from the cohort's mean than {share} of the training rows, the learner handed over "
            "to that regression. Such a patient, or one with a value well outside the training range, was never ruled "
            "out.",
            share=percent(WITHIN_EDGE, 0),
        ),
    ]


def _statistics(run: Run) -> list[str]:
    return [
        _("The main measure was the area under the ROC curve (AUC) of the pooled out-of-fold risks.")
        if run.recipe.site is None
        else _("The main measure was the area under the ROC curve (AUC) within the sites that were left out."),
        _("It is the unweighted mean of each class's AUC against the rest.")
        if run.cohort.outcome.kind == "unordered"
        else "",
        _("It is the unweighted mean of the AUCs for each level or more urgent.") if run.cohort.outcome.urgency else "",
        _(
            "Calibration was described by its slope, its intercept and the Brier score, usefulness by net benefit, "
            "and each predictor's importance by the AUC lost when it was shuffled among held-out rows."
        ),
        *interval_methods(scored(run)),
        method_sentence() if run.cohort.codebook.with_role("comparator") else "",
    ]


def _software(run: Run) -> list[str]:
    return [
        _(
            "The analysis was run in Cuckoo Triage with seed {seed}, and made {fits} fits. Versions: {versions}.",
            seed=run.recipe.seed,
            fits=whole(run.fits),
            versions=listed([f"{name} {version}" for name, version in run.versions.items()]),
        )
    ]
