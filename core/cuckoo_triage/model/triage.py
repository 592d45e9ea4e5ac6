"""From a calibrated risk to a label and a band."""

from enum import IntEnum
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta, Struct

from cuckoo_triage.arrays import Flags, Floats, Ints

TARGET_RANGE = (50, 99)  # percent
Target = Annotated[int, Meta(ge=TARGET_RANGE[0], le=TARGET_RANGE[1])]
NEVER_RULED_OUT = 0.5  # whatever the target allows, what is more likely than not is no low risk


class Band(IntEnum):
    """With several classes these read "unlikely", "not ruled out" and "likely"."""

    WITHHELD = -1
    LOW = 0
    INTERMEDIATE = 1
    HIGH = 2


class Policy(Struct, frozen=True):
    """The choices that can change without retraining."""

    rule_out: Target = 95  # target sensitivity, in percent
    rule_in: Target = 90  # target specificity, in percent
    decision: Literal["prevalence", "probable"] = "prevalence"


class Triage(Struct, frozen=True):
    """Thresholds for every whole-percent target, from the inner out-of-fold risks."""

    prevalence: Floats
    rule_out: Floats  # classes x 101: a risk below this is ruled out
    rule_in: Floats  # classes x 101: a risk above this is ruled in

    def thresholds(self, policy: Policy) -> tuple[Floats, Floats]:
        """Each class's lower and upper threshold.

        Where they cross, any point between them meets both targets. With two classes the one nearest the prevalence
        serves, since the label changes there too. With several, the risks between them stay "not ruled out".
        """
        lower, upper = self.rule_out[:, policy.rule_out], self.rule_in[:, policy.rule_in]
        if len(self.prevalence) == 2:
            one = np.minimum(np.maximum(self.prevalence, upper), lower)
            lower, upper = np.where(lower > upper, one, (lower, upper))
        return np.minimum(np.minimum(lower, upper), NEVER_RULED_OUT), np.maximum(lower, upper)

    def labels(self, risks: Floats, policy: Policy) -> Ints:
        return labels(risks, self.prevalence, policy)

    def bands(self, risks: Floats, withheld: Flags, policy: Policy) -> Ints:
        """Rows x classes. Read the columns of `outcome.concerns` only."""
        lower, upper = self.thresholds(policy)
        bands = np.select([risks < lower, risks > upper], [Band.LOW, Band.HIGH], Band.INTERMEDIATE)
        return np.where(withheld[:, None], Band.WITHHELD, bands)


def labels(risks: Floats, prevalence: Floats, policy: Policy) -> Ints:
    return np.argmax(risks / prevalence if policy.decision == "prevalence" else risks, axis=1)
