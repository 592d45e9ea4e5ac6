"""Units as they are typed beside numbers, and those between which conversion is certain."""

import re

from cuckoo_triage.reading.spelling import key

_UNIT = re.compile(
    r"[%$€£¥]|°[cf]?|[kmμnp]?g|lbs?|[cm]?m|[dmμf]?l|mmhg|kpa|bpm|m?s|sec|mins?|h|hrs?|hours?|days?|weeks?|months?"
    r"|y|yrs?|years?|i?u|岁|天|周|月|年|小时|分钟|分|次|公斤|千克|厘米|元|[^/]{0,7}/[a-zμ分][\w.]{0,6}"
)
# Each family's units: their spellings, and their size in the family's smallest.
_FAMILIES: dict[str, dict[str, float]] = {
    "time": {
        "s sec secs second seconds 秒": 1,
        "min mins minute minutes 分钟": 60,
        "h hr hrs hour hours 小时": 3600,
        "d day days 天": 86_400,
        "w wk wks week weeks 周": 604_800,
        "mo mos mth month months 月 个月": 2_629_800,
        "y yr yrs year years 岁 年": 31_557_600,
    },
    "mass": {"g 克": 1, "kg kgs 公斤 千克": 1000, "lb lbs": 453.59237, "斤": 500},
    "length": {"mm 毫米": 1, "cm 厘米": 10, "m 米": 1000, "in inch inches": 25.4},
    "volume": {"ml 毫升": 1, "l 升": 1000},
}
_SIZES = {
    spelling: (family, size)
    for family, units in _FAMILIES.items()
    for spellings, size in units.items()
    for spelling in spellings.split()
}


def is_time_unit(unit: str) -> bool:
    return _SIZES.get(key(unit), ("",))[0] == "time"


def factor_between(source: str, target: str) -> float | None:
    """What turns a number in one unit into the other; None unless both are of one family."""
    one, other = _SIZES.get(key(source)), _SIZES.get(key(target))
    return one[1] / other[1] if one and other and one[0] == other[0] else None


def is_unit(text: str) -> bool:
    return _UNIT.fullmatch(key(text).strip("()[]")) is not None or key(text) in _SIZES
