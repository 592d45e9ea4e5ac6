"""Which of two classes is the event, where the user has not said."""

import re

from cuckoo_triage.arrays import Ints
from cuckoo_triage.cohort.cohort import Outcome
from cuckoo_triage.reading.spelling import BLANK, NO, YES, key

_ILL = {"dead", "died", "death", "deceased", "expired", "case", "disease", "diseased", "abnormal", "malignant", "sick"}
_ILL |= {"event", "poor", "bad", "unfavourable", "unfavorable", "high", "severe", "unhealthy", "+ve"}
_ILL |= {"死亡", "患病", "异常", "恶性", "病例", "不良", "高危", "重症"}
_WELL = {"alive", "survived", "survivor", "survival", "control", "healthy", "normal", "benign", "none", "-ve"}
_WELL |= {"good", "favourable", "favorable", "cured", "recovered"}
_WELL |= {"存活", "生存", "健康", "正常", "良性", "对照", "良好", "治愈", "好转", "愈", "效"}
_NEGATED = re.compile(r"(?:no |not |non[- ]|无|未|非)(.+)", re.IGNORECASE)


def likely_event(outcome: Outcome, counts: Ints) -> int:
    """The class that is called ill, or coded 1 beside 0, even in the majority. Otherwise the rarer."""
    asks_if_well = key(outcome.title.removeprefix("是否")) in _WELL
    for spellings in (outcome.names, outcome.classes):
        first, second = (_illness(spelling, asks_if_well) for spelling in spellings)
        if first != second:
            return int(second > first)
    return int(counts[1] <= counts[0])


def _illness(spelling: str, asks_if_well: bool) -> int:
    """1 for a class that sounds ill, -1 for one that sounds well, and 0 where there is no telling."""
    word = key(spelling)
    if word in _ILL or word in _WELL:
        return 1 if word in _ILL else -1
    if negated := _NEGATED.fullmatch(spelling):
        return 1 if key(negated[1]) in _WELL else -1
    answer = (word in YES and word != "1") - (word in NO or word in ("-1", BLANK))  # beside 2, a 1 can be either
    return -answer if asks_if_well else answer
