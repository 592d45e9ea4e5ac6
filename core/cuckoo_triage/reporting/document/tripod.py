"""The 27 items of TRIPOD+AI (Collins and others, BMJ 2024;385:e078378), in our own short words."""

from collections.abc import Mapping

import pandas as pd
from msgspec import Struct

from cuckoo_triage.language import Message, _, message
from cuckoo_triage.reporting.sheet import Sheet


class Item(Struct, frozen=True):
    topic: Message
    sections: str = ""  # the names of those that answer it, where the report has them
    authors_part: Message | None = None


ITEMS = (
    Item(message("Title"), "", message("Name the population and the outcome, and say that a model was developed.")),
    Item(message("Abstract"), "", message("Write it. The summary has the figures.")),
    Item(message("Background"), "", message("The clinical need, the intended users and any known inequalities.")),
    Item(message("Objectives"), "", message("What the study set out to do.")),
    Item(message("Data"), "", message("Where the data came from, why they suit, and their dates.")),
    Item(message("Participants"), "", message("The setting, who was eligible and how they were treated.")),
    Item(message("Data preparation"), "preparation decided", None),
    Item(message("Outcome"), "", message("How and when it was established, by whom, and whether blind.")),
    Item(message("Predictors"), "variables patients", message("Why these, and how and when each was measured.")),
    Item(message("Sample size"), "variables decided limitations", message("How the study came to have this size.")),
    Item(message("Missing data"), "preparation patients", None),
    Item(message("Analysis"), "design preparation learning thresholds statistics", None),
    Item(message("Class imbalance"), "imbalance thresholds", None),
    Item(message("Fairness"), "subgroups", message("Which groups could be served worse, and what was done about it.")),
    Item(message("Model output"), "thresholds", None),
    Item(
        message("Training and evaluation data"),
        "design external",
        message("How they differ in setting, eligibility and measurement."),
    ),
    Item(message("Ethics"), "", message("The approving committee, and consent or its waiver.")),
    Item(
        message("Open science"), "", message("Funding, interests, protocol, registration and access to data and code.")
    ),
    Item(message("Patient involvement"), "", message("How patients or the public took part, or that they did not.")),
    Item(message("Patient flow and characteristics"), "patients external", None),
    Item(message("Numbers in each analysis"), "patients training external", None),
    Item(message("The model itself"), "learning training repeat", message("Share the model file, or say why not.")),
    Item(message("Performance"), "performance transport levels bands stages subgroups external", None),
    Item(message("Model updating"), "", message("Report any. A validation's own report describes an update.")),
    Item(message("Interpretation"), "", message("What the results mean beside earlier work.")),
    Item(message("Limitations"), "limitations", message("Those that no check on a file can find, such as selection.")),
    Item(
        message("Use in practice"),
        "thresholds new_patients",
        message("Who would use the model, with what training, and what research comes next."),
    ),
)


def checklist(sections: Mapping[str, str]) -> Sheet:
    """`sections` gives the number of each section that this report has."""
    rows = []
    for number, item in enumerate(ITEMS, 1):
        places = sorted((sections[name] for name in item.sections.split() if name in sections), key=_order)
        status = _("Left to the author") if not places else _("In part") if item.authors_part else _("Answered")
        rows.append((number, str(item.topic), status, ", ".join(places) or "–", str(item.authors_part or "–")))
    columns = [_("Item"), _("Topic"), _("Status"), _("Sections"), _("For the author")]
    caption = _(
        "The items are paraphrased. A journal will want the official form (Collins and others, BMJ 2024;385:e078378). "
        "The answers cover only what was done in this product."
    )
    return Sheet("tripod_ai", _("TRIPOD+AI checklist"), caption, pd.DataFrame(rows, columns=columns))


def _order(number: str) -> list[int]:
    return list(map(int, number.split(".")))
